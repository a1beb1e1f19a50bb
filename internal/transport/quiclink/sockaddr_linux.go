package quiclink

import (
	"encoding/binary"
	"net"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A RawSockaddrInet6 has room for an address of either family. Both keep the port in the same place, big-endian.

func portOf(name *unix.RawSockaddrInet6) []byte { return (*[2]byte)(unsafe.Pointer(&name.Port))[:] }

func asIPv4(name *unix.RawSockaddrInet6) *unix.RawSockaddrInet4 {
	return (*unix.RawSockaddrInet4)(unsafe.Pointer(name))
}

func addressOf(name *unix.RawSockaddrInet6) *net.UDPAddr {
	both := &struct { // one allocation
		net.UDPAddr
		ip [net.IPv6len]byte
	}{ip: name.Addr}
	both.Port, both.IP = int(binary.BigEndian.Uint16(portOf(name))), both.ip[:]
	if name.Family == unix.AF_INET {
		both.IP = append(both.IP[:0], asIPv4(name).Addr[:]...)
	} else if name.Scope_id != 0 {
		both.Zone = strconv.Itoa(int(name.Scope_id))
	}
	return &both.UDPAddr
}

func nameOf(to *net.UDPAddr, ipv6 bool) (name unix.RawSockaddrInet6) {
	binary.BigEndian.PutUint16(portOf(&name), uint16(to.Port))
	if ip := to.IP.To4(); !ipv6 && ip != nil {
		name.Family = unix.AF_INET
		copy(asIPv4(&name).Addr[:], ip)
		return name
	}
	name.Family, name.Addr = unix.AF_INET6, to.AddrPort().Addr().As16()
	if to.Zone == "" {
		return name
	}
	index, err := strconv.Atoi(to.Zone)
	if err != nil { // a name, from a client's URL; if it is unknown, the kernel refuses the packet
		if named, err := net.InterfaceByName(to.Zone); err == nil {
			index = named.Index
		}
	}
	name.Scope_id = uint32(index)
	return name
}
