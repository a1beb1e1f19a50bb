package web

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/earshot-net/earshot/internal/memtest"
)

// FuzzOrigins takes one origin from the options, and one from a request.
func FuzzOrigins(f *testing.F) {
	f.Add("HTTPS://Game.Example:443/", "https://game.example")
	f.Add("http://[::1]:8080", "http://game.example@localhost:80")
	f.Add("https://*.example/a", "null")
	f.Add("http://a:80:80", "")
	f.Fuzz(func(t *testing.T, listed, asking string) {
		memtest.Allocates(t, 32<<10+128*(len(listed)+len(asking)), func() {
			if (origins{host: "game.example"}).allow(asking) {
				if u, err := url.Parse(asking); err != nil || !strings.EqualFold(u.Hostname(), "game.example") {
					t.Error("another host was let in")
				}
			}
			o, err := newOrigins([]string{listed}, "game.example")
			if err != nil {
				return
			}
			if o.allow(asking) != (asking == o.listed[0]) {
				t.Errorf("%q gives the wrong answer", o.listed)
			}
			if again, err := newOrigins(o.listed, ""); err != nil || !slices.Equal(again.listed, o.listed) {
				t.Errorf("%q came back as %q, %v", o.listed, again.listed, err)
			}
		})
	})
}
