// Package wire is the byte format that server and client share: bits, values, frames and datagrams.
// docs/wire.md specifies it.
//
// Readers keep their first error and return zeros after it, so a parser is a flat run of reads and one check. No length
// is trusted beyond the bytes that are really there.
package wire

// Version changes whenever the format does.
const Version = 1

// MaxDatagram stays under the 1,163 bytes that quic-go can still send after a path change.
const MaxDatagram = 1100

// MaxUnreliableArgs leaves room for the longest headers in a datagram that holds one call.
const MaxUnreliableArgs = 1024
