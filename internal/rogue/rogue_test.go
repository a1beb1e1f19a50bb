package rogue

import (
	"net"
	"strings"
	"testing"
)

func TestItOpensNoSocketForAnyButALoopbackAddress(t *testing.T) {
	for _, url := range []string{"earshot://key@192.0.2.1:1", "earshot://key@game.invalid:1", ""} {
		target := &Target{URL: url, Socket: func() net.PacketConn { panic("it opened a socket for " + url) }}
		for _, kind := range Kinds() {
			if o := kind.Run(t.Context(), target); o.Err == nil || !strings.Contains(o.Err.Error(), "not a loopback address") {
				t.Errorf("%s, at %q: %+v", kind.Name, url, o)
			}
		}
	}
}
