//go:build !linux

package quiclink

import "net"

// gated returns no gate: resting a socket takes Linux's own calls.
func gated(socket net.PacketConn) (*gate, net.PacketConn) { return nil, socket }
