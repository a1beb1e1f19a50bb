package quiclink

import (
	"errors"
	"net"
	"os"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/net/ipv4"
	"golang.org/x/sys/unix"
)

// restingSocket is a UDP socket with a gate.
//
// It cannot be a net.UDPConn: Go's poller wakes a thread for every packet that reaches one of those, read or not, which
// costs about as much as QUIC does. So the poller watches an epoll of our own, where the socket is armed only while a
// read waits. Its calls never block, and so are raw: ordinary ones keep the runtime's monitor thread spinning.
type restingSocket struct {
	gate
	local net.Addr
	ipv6  bool
	file  *os.File // blocking, so that the poller leaves it alone
	fd    int
	epoll *os.File
	waits syscall.RawConn // on epoll

	closing sync.RWMutex // keeps fd from being closed, and so reused, during a call
	closed  bool

	batch [8]incoming // for the one goroutine that reads
	heads [8]mmsghdr
}

type incoming struct {
	from unix.RawSockaddrInet6
	data unix.Iovec
}

type mmsghdr struct {
	unix.Msghdr
	size uint32
}

// gated takes over a real socket, and returns one with a gate in its place. Any other it returns as it is, with none.
func gated(socket net.PacketConn) (*gate, net.PacketConn) {
	udp, ok := socket.(*net.UDPConn)
	if !ok {
		return nil, socket
	}
	s := &restingSocket{local: udp.LocalAddr(), gate: gate{epoch: time.Now()}}
	if err := s.open(udp); err != nil { // out of descriptors, which the first connection will show
		_ = s.Close()
		return nil, socket
	}
	_ = udp.Close() // s has its own descriptor
	s.bufferSize = func() int {
		size, _ := unix.GetsockoptInt(s.fd, unix.SOL_SOCKET, unix.SO_RCVBUF)
		return size
	}
	return &s.gate, s
}

func (s *restingSocket) open(udp *net.UDPConn) error {
	epoll, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return err
	}
	err = unix.SetNonblock(epoll, true)
	s.epoll = os.NewFile(uintptr(epoll), "epoll")
	raw, rawErr := udp.SyscallConn()
	if err = errors.Join(err, rawErr); err != nil {
		return err
	}
	if rawErr = raw.Control(func(fd uintptr) { s.fd, err = unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 0) }); err != nil || rawErr != nil {
		return errors.Join(err, rawErr)
	}
	err = errors.Join(unix.EpollCtl(epoll, unix.EPOLL_CTL_ADD, s.fd, &unix.EpollEvent{Events: unix.EPOLLONESHOT}), unix.SetNonblock(s.fd, false))
	s.file = os.NewFile(uintptr(s.fd), "udp")
	family, familyErr := unix.GetsockoptInt(s.fd, unix.SOL_SOCKET, unix.SO_DOMAIN)
	s.ipv6 = family == unix.AF_INET6
	s.waits, rawErr = s.epoll.SyscallConn()
	return errors.Join(err, familyErr, rawErr)
}

// ReadBatch is what quic-go reads with.
func (s *restingSocket) ReadBatch(messages []ipv4.Message, _ int) (int, error) {
	for {
		s.waitOpen()
		if n, err := s.receive(messages[:min(len(messages), len(s.batch))]); n > 0 || err != nil {
			return n, err
		}
		if s.doze() {
			continue
		}
		if err := s.waits.Read(s.readable); err != nil {
			return 0, err
		}
	}
}

// readable reports whether a packet has come, which disarms the socket, and else arms it.
func (s *restingSocket) readable(epoll uintptr) bool {
	var event unix.EpollEvent
	if n, _, _ := unix.RawSyscall6(unix.SYS_EPOLL_PWAIT, epoll, uintptr(unsafe.Pointer(&event)), 1, 0, 0, 0); n == 1 {
		return true
	}
	// If it cannot be armed it is closed, which the read will find.
	return unix.EpollCtl(int(epoll), unix.EPOLL_CTL_MOD, s.fd, &unix.EpollEvent{Events: unix.EPOLLIN | unix.EPOLLONESHOT}) != nil
}

// receive returns 0 and no error if there is nothing.
func (s *restingSocket) receive(messages []ipv4.Message) (int, error) {
	for i := range messages {
		in, m := &s.batch[i], &messages[i]
		s.heads[i].Msghdr = header(&in.from, &in.data, m.Buffers[0], m.OOB)
	}
	s.closing.RLock()
	defer s.closing.RUnlock()
	if s.closed {
		return 0, net.ErrClosed
	}
	n, _, errno := unix.RawSyscall6(unix.SYS_RECVMMSG, uintptr(s.fd), uintptr(unsafe.Pointer(&s.heads[0])), uintptr(len(messages)), unix.MSG_DONTWAIT, 0, 0)
	if errno == unix.EAGAIN || errno == unix.EINTR {
		return 0, nil
	} else if errno != 0 {
		return 0, os.NewSyscallError("recvmmsg", errno)
	}
	size := 0
	for i := range int(n) {
		m, head := &messages[i], &s.heads[i]
		m.N, m.NN, m.Flags, m.Addr = int(head.size), int(head.Controllen), int(head.Flags), addressOf(&s.batch[i].from)
		size += m.N
	}
	s.count(int(n), size)
	return int(n), nil
}

// WriteMsgUDP is what quic-go writes with.
func (s *restingSocket) WriteMsgUDP(data, control []byte, to *net.UDPAddr) (n, controlled int, err error) {
	var vector unix.Iovec
	name := nameOf(to, s.ipv6)
	head := header(&name, &vector, data, control)
	s.closing.RLock()
	defer s.closing.RUnlock()
	if s.closed {
		return 0, 0, net.ErrClosed
	}
	sent, _, errno := unix.RawSyscall(unix.SYS_SENDMSG, uintptr(s.fd), uintptr(unsafe.Pointer(&head)), unix.MSG_DONTWAIT)
	for errno == unix.EAGAIN || errno == unix.EINTR { // the send buffer is full, so wait
		sent, _, errno = unix.Syscall(unix.SYS_SENDMSG, uintptr(s.fd), uintptr(unsafe.Pointer(&head)), 0)
	}
	if errno != 0 {
		return 0, 0, os.NewSyscallError("sendmsg", errno)
	}
	return int(sent), len(control), nil
}

func header(name *unix.RawSockaddrInet6, vector *unix.Iovec, data, control []byte) unix.Msghdr {
	vector.Base = unsafe.SliceData(data)
	vector.SetLen(len(data))
	head := unix.Msghdr{Name: (*byte)(unsafe.Pointer(name)), Namelen: unix.SizeofSockaddrInet6, Iov: vector, Iovlen: 1, Control: unsafe.SliceData(control)}
	head.SetControllen(len(control))
	return head
}

func (s *restingSocket) Close() error {
	err := s.epoll.Close() // first, which ends a read
	s.closing.Lock()
	defer s.closing.Unlock()
	s.closed = true
	return errors.Join(err, s.file.Close())
}

// The rest makes it a quic.OOBCapablePacketConn, on which quic-go sets up GSO, ECN and MTU discovery.

func (s *restingSocket) LocalAddr() net.Addr                   { return s.local }
func (s *restingSocket) SyscallConn() (syscall.RawConn, error) { return s.file.SyscallConn() }
func (s *restingSocket) SetReadDeadline(t time.Time) error     { return s.epoll.SetReadDeadline(t) }
func (s *restingSocket) SetDeadline(time.Time) error           { return errors.ErrUnsupported }
func (s *restingSocket) SetWriteDeadline(time.Time) error      { return errors.ErrUnsupported }

func (s *restingSocket) SetReadBuffer(size int) error {
	return unix.SetsockoptInt(s.fd, unix.SOL_SOCKET, unix.SO_RCVBUF, size)
}

func (s *restingSocket) SetWriteBuffer(size int) error {
	return unix.SetsockoptInt(s.fd, unix.SOL_SOCKET, unix.SO_SNDBUF, size)
}

func (s *restingSocket) ReadFrom([]byte) (int, net.Addr, error) { return 0, nil, errors.ErrUnsupported }
func (s *restingSocket) WriteTo([]byte, net.Addr) (int, error)  { return 0, errors.ErrUnsupported }

func (s *restingSocket) ReadMsgUDP(_, _ []byte) (n, controlled, flags int, from *net.UDPAddr, err error) {
	return 0, 0, 0, nil, errors.ErrUnsupported
}
