package replication

import (
	"bytes"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"slices"
	"strings"
	"testing"

	"github.com/earshot-net/earshot/internal/inspectclient"
	"github.com/earshot-net/earshot/internal/memtest"
	"github.com/earshot-net/earshot/internal/wire"
)

// FuzzText reads a text as a server's URL, a room's name, a ticket, a key file and an inspector's address. It dials none.
func FuzzText(f *testing.F) {
	issuer := &tickets{key: []byte("key")}
	body := make([]byte, ticketBody)
	signed := slices.Concat(body, issuer.signature(body))
	der, err := x509.MarshalPKCS8PrivateKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)))
	if err != nil {
		f.Fatal(err)
	}
	for _, seed := range []string{
		"earshot://" + strings.Repeat("A", 43) + "@localhost:1/duel/a%20b", " earshot://[::1%25lo]:1/\r\n", "earshot://:1//", "earshot://[::1%25\x8fo]:1",
		base64.RawURLEncoding.EncodeToString(signed), "\uFEFF" + string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})),
		":7070", "http://LOCALHOST:7070/a/?b#token=c%20d", "https://a:b@[::]:1",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		memtest.Allocates(t, 64<<10+256*len(text), func() {
			if a, err := parseAddress(text); err == nil {
				roundTripAddress(t, a)
			}
			roundTripAddress(t, address{hostPort: "localhost:1", room: text})

			issuer.held = map[uint64]booking{0: {conn: 7}}
			raw, err := base64.RawURLEncoding.DecodeString(text)
			if b, end := issuer.redeem(text); (end == nil) != (err == nil && bytes.Equal(raw, signed)) || end == nil && b.conn != 7 {
				t.Errorf("as a ticket it gives %+v, %v", b, end)
			}
			if _, end := issuer.redeem(text); end == nil || end.Reason != wire.BadTicket {
				t.Errorf("a second use as a ticket gives %v", end)
			}

			if key := parseKey([]byte(text)); key != nil {
				if _, err := x509.MarshalPKCS8PrivateKey(key); err != nil {
					t.Errorf("its key cannot be written again: %v", err)
				}
			}
			checkInspectorAddress(t, text)
		})
	})
}

func roundTripAddress(t *testing.T, a address) {
	if again, err := parseAddress(a.String()); err != nil || again.fingerprint != a.fingerprint || again.hostPort != a.hostPort || again.room != a.room {
		t.Errorf("%#v came back from %q as %#v, %v", a, a.String(), again, err)
	}
}

func checkInspectorAddress(t *testing.T, text string) {
	const secret = "hunter2"
	_, _ = inspectclient.New(text) // with whatever token it has
	if _, err := inspectclient.New(text + "#token=" + secret); err != nil && strings.Count(err.Error(), secret) > strings.Count(text, secret) {
		t.Errorf("the error shows the token: %v", err)
	}
}
