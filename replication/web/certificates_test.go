package web

import (
	"crypto/x509"
	"testing"
	"time"
)

func TestTheCertificateShownIsOneThatBrowsersTakeAndWereToldOf(t *testing.T) {
	const day = 24 * time.Hour
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	cs, shown := &certificates{now: func() time.Time { return now }}, map[string]bool{}
	steps := []time.Duration{400 * day, -300 * day, 11 * day, -3 * day} // a machine that slept, or whose clock was set
	for range 200 {
		steps = append(steps, 7*time.Hour)
	}
	for _, step := range steps {
		told := cs.hashes()
		now = now.Add(step)
		current, _ := cs.pair()
		cert, err := x509.ParseCertificate(current.Certificate[0])
		if err != nil {
			t.Fatal(err)
		}
		if cert.NotAfter.Sub(cert.NotBefore) >= 14*day || now.Sub(cert.NotBefore) < 2*day || cert.NotAfter.Sub(now) < 2*day {
			t.Fatalf("at %v it shows one that is valid from %v to %v", now, cert.NotBefore, cert.NotAfter)
		}
		hash := cs.hashes()[0]
		if shown[hash] = true; step == 7*time.Hour && hash != told[0] && hash != told[1] {
			t.Fatalf("at %v it shows one that pages were not told of", now)
		}
	}
	if len(shown) < 12 || len(shown) > 18 {
		t.Errorf("it showed %d", len(shown))
	}
}
