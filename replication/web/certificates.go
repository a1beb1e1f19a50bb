package web

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/hex"
	"sync"
	"time"
)

// Browsers take a certificate by its hash only if it is valid for less than 14 days.
const (
	turn = 5 * 24 * time.Hour // for which each is shown
	// leeway is how wrong a player's clock may be.
	leeway = 4 * 24 * time.Hour
)

// certificates take turns. They have nothing to do with the key in the server's URL, and a connection needs its
// certificate only to begin, so a change disturbs nobody.
type certificates struct {
	now func() time.Time

	mu            sync.Mutex
	current, next *tls.Certificate
	until         time.Time // when current's turn ends
}

// pair returns the one to show and its successor. Pages are told of both, since the turn may end while they connect.
func (cs *certificates) pair() (current, next *tls.Certificate) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	now := cs.now().Round(0) // the wall clock, which also runs while the machine sleeps
	if !now.Before(cs.until.Add(turn)) || now.Before(cs.until.Add(-turn-leeway/2)) {
		cs.next, cs.until = certificateFrom(now), now
	}
	if !now.Before(cs.until) {
		cs.until = cs.until.Add(turn)
		cs.current, cs.next = cs.next, certificateFrom(cs.until)
	}
	return cs.current, cs.next
}

func (cs *certificates) hashes() (hashes []string) {
	current, next := cs.pair()
	for _, c := range []*tls.Certificate{current, next} {
		sum := sha256.Sum256(c.Certificate[0])
		hashes = append(hashes, hex.EncodeToString(sum[:]))
	}
	return hashes
}

func certificateFrom(start time.Time) *tls.Certificate {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	var der []byte
	if template := (&x509.Certificate{NotBefore: start.Add(-leeway), NotAfter: start.Add(turn + leeway)}); err == nil {
		// Chromium cannot read one that has no extension.
		template.Subject.CommonName, template.ExtKeyUsage = "earshot", []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}
		der, err = x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	}
	if err != nil {
		panic(err) // nothing that goes into it varies but the time
	}
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}
}
