//go:build !js

package replication

import (
	"bytes"
	"crypto"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// keptKey returns the key in a PEM file of PKCS #8, after putting the fresh one there if there is no such file.
func keptKey(path string, fresh crypto.Signer) (crypto.Signer, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = writeKey(path, fresh); err == nil {
			text, err = os.ReadFile(path)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("ServerOptions.KeyFile: %w", err)
	}
	if key := parseKey(text); key != nil {
		return key, nil
	}
	return nil, fmt.Errorf("%q is not a UTF-8 PEM file with a PKCS #8 private key: restore it, or delete it to get a new key and URL", path)
}

// parseKey returns nil unless the text holds a key that can sign.
func parseKey(text []byte) crypto.Signer {
	block, _ := pem.Decode(bytes.TrimPrefix(text, []byte("\uFEFF")))
	if block == nil {
		return nil
	}
	parsed, err := x509.ParsePKCS8PrivateKey(block.Bytes)
	if key, ok := parsed.(crypto.Signer); ok && err == nil {
		return key
	}
	return nil
}

// writeKey makes the file whole or not at all. If another server makes it first, that one stands.
func writeKey(path string, key crypto.Signer) error {
	der, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".earshot-key-*") // readable by its owner only
	if err != nil {
		return err
	}
	if err = errors.Join(pem.Encode(draft, &pem.Block{Type: "PRIVATE KEY", Bytes: der}), draft.Sync(), draft.Close()); err == nil {
		if err = os.Link(draft.Name(), path); errors.Is(err, fs.ErrExist) {
			err = nil
		}
	}
	return errors.Join(err, os.Remove(draft.Name()))
}
