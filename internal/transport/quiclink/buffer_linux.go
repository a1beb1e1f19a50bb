package quiclink

import (
	"net"
	"syscall"
)

// receiveBuffer returns the size of a socket's receive buffer, as the kernel counts it, or 0.
func receiveBuffer(socket *net.UDPConn) (size int) {
	if raw, err := socket.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { size, _ = syscall.GetsockoptInt(int(fd), syscall.SOL_SOCKET, syscall.SO_RCVBUF) })
	}
	return max(size, 0)
}
