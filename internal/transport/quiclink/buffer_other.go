//go:build !linux

package quiclink

import "net"

// receiveBuffer returns 0: resting a socket has been measured only on Linux.
func receiveBuffer(*net.UDPConn) int { return 0 }
