package weblink

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"syscall/js"

	"github.com/earshot-net/earshot/internal/transport"
)

// Supported returns why this page cannot use WebTransport, or nil.
func Supported() error {
	switch global := js.Global(); {
	case global.Get("isSecureContext").Equal(js.ValueOf(false)):
		return errors.New("browsers allow WebTransport only on a secure page: open this one over https, or from localhost")
	case global.Get("WebTransport").IsUndefined():
		return errors.New("this browser has no WebTransport: update it, or use a current Chrome, Edge or Firefox")
	}
	return nil
}

// Here returns the page's own address.
func Here() string { return js.Global().Get("location").Get("href").String() }

// Fetch reads a SiteFile.
func Fetch(ctx context.Context, url string) (site Site, err error) {
	response, err := await(ctx, js.Global().Call("fetch", url, map[string]any{"cache": "no-store"}))
	if err == nil && !response.Get("ok").Bool() {
		err = fmt.Errorf("status %d", response.Get("status").Int())
	}
	var parsed js.Value
	if err == nil {
		parsed, err = await(ctx, response.Call("json"))
	}
	if err == nil && (parsed.Type() != js.TypeObject || parsed.Get("url").Type() != js.TypeString || !parsed.Get("hashes").InstanceOf(js.Global().Get("Array"))) {
		err = errors.New("it is some other file")
	}
	if err != nil {
		return site, fmt.Errorf("read %s: %w: check that the game's server is running, serves that with package web, and allows this page's origin", url, err)
	}
	site.URL = parsed.Get("url").String()
	for i := range parsed.Get("hashes").Length() {
		site.Hashes = append(site.Hashes, parsed.Get("hashes").Index(i).String())
	}
	return site, nil
}

// Dial connects to a server.
func Dial(ctx context.Context, site Site) (transport.Link, error) {
	var hashes []any
	for _, text := range site.Hashes {
		hash, err := hex.DecodeString(text)
		if err != nil {
			return nil, fmt.Errorf("the server's certificate hash %q is damaged", text)
		}
		hashes = append(hashes, map[string]any{"algorithm": "sha-256", "value": toJS(hash)})
	}
	options := map[string]any{"requireUnreliable": true, "congestionControl": "low-latency"}
	if hashes != nil {
		options["serverCertificateHashes"] = hashes
	}
	var session, stream js.Value
	err := try(func() { session = js.Global().Get("WebTransport").New(site.URL, options) })
	if err != nil {
		return nil, fmt.Errorf("%s: %w", site.URL, err)
	}
	session.Get("closed").Call("catch", ignore)
	if _, err = await(ctx, session.Get("ready")); err == nil {
		stream, err = await(ctx, session.Call("createBidirectionalStream"))
	}
	if err != nil {
		session.Call("close")
		return nil, fmt.Errorf("%s: %w: check that its UDP port is open, that it allows this page's origin, and that this machine's clock is right", site.URL, err)
	}
	return start(session, stream), nil
}

// ignore is Function.prototype, which does nothing, and needs no eval that a page's policy could forbid.
var ignore = js.Global().Get("Function").Get("prototype")
