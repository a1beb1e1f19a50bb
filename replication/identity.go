//go:build !js

package replication

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"net"
	"time"
)

func fingerprintOf(cert *x509.Certificate) string {
	sum := sha256.Sum256(cert.RawSubjectPublicKeyInfo)
	return base64.RawURLEncoding.EncodeToString(sum[:])
}

// selfSigned makes a certificate that only carries a key: a new one, or that in a file if there is a path.
func selfSigned(keyFile string) (config *tls.Config, fingerprint string, err error) {
	var key crypto.Signer
	if key, err = ecdsa.GenerateKey(elliptic.P256(), rand.Reader); err == nil && keyFile != "" {
		key, err = keptKey(keyFile, key)
	}
	if err != nil {
		return nil, "", err
	}
	template := &x509.Certificate{NotBefore: time.Now(), NotAfter: time.Now().AddDate(10, 0, 0)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, "", err
	}
	cert, err := x509.ParseCertificate(der)
	if err != nil {
		return nil, "", err
	}
	return &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: key}}}, fingerprintOf(cert), nil
}

var errWrongKey = errors.New("the server's key does not match the URL's fingerprint: a server with no KeyFile makes a new key each time it starts, so get its current URL")

// clientTLS verifies the server by its fingerprint if there is one, and else by the roots.
func (a address) clientTLS(roots *x509.CertPool) *tls.Config {
	host, _, _ := net.SplitHostPort(a.hostPort) // parseAddress saw a port
	config := &tls.Config{ServerName: host, RootCAs: roots}
	if a.fingerprint != "" {
		// This replaces the check of the chain. TLS still makes the server prove that it holds the key.
		config.InsecureSkipVerify = true
		config.VerifyConnection = func(state tls.ConnectionState) error {
			if fingerprintOf(state.PeerCertificates[0]) != a.fingerprint {
				return errWrongKey
			}
			return nil
		}
	}
	return config
}
