// Package weblink is a browser's end of a transport.Link, over WebTransport. The server's end is in quiclink.
package weblink

const (
	// SiteFile is beside a game's page, and holds a Site as JSON.
	SiteFile = "earshot.json"
	// Path is where a server takes WebTransport sessions.
	Path = "/earshot"
)

// Site tells a page how to reach its server.
type Site struct {
	URL string `json:"url"`
	// Hashes are the SHA-256 of the certificates that the server may show, in hexadecimal. With none, the browser's roots
	// verify it.
	Hashes []string `json:"hashes"`
}
