// Package inspectclient reads an inspector's JSON API. Its answers and its errors may hold any text that the server
// chose, so print them through inspecttext.
package inspectclient

import (
	"context"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/earshot-net/earshot/internal/inspectapi"
)

// Client asks one inspector.
type Client struct {
	base  *url.URL
	token string
	http  http.Client
	pause time.Duration // between Follow's polls
}

// New takes host:port, :port or a URL. A token in that goes before one in the environment.
func New(address string) (*Client, error) {
	base, token, err := parseAddress(address)
	if err != nil {
		return nil, err
	}
	if token, err = chooseToken(token, os.Getenv(TokenVariable)); err != nil {
		return nil, err
	}
	return &Client{base: base, token: token, pause: 200 * time.Millisecond, http: http.Client{
		Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, MaxResponseHeaderBytes: maxFailure},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Timeout:       patience,
	}}, nil
}

// Close ends the connection that is kept between requests.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// Filter picks drops. A zero field lets all through.
type Filter struct {
	Room, Type, Method, Reason string
	Conn                       uint64
}

func (f Filter) query() url.Values {
	query := url.Values{}
	for name, value := range map[string]string{"room": f.Room, "type": f.Type, "method": f.Method, "reason": f.Reason} {
		if value != "" {
			query.Set(name, value)
		}
	}
	if f.Conn != 0 {
		query.Set("conn", strconv.FormatUint(f.Conn, 10))
	}
	return query
}

// Groups returns the drops, by cause.
func (c *Client) Groups(ctx context.Context, f Filter) (inspectapi.Groups, error) {
	return get(ctx, c, "drops", f.query(), func(answer inspectapi.Groups) bool {
		return answer.Groups != nil && !slices.ContainsFunc(answer.Groups, func(g inspectapi.Group) bool { return slices.Contains(g.Latest, nil) })
	})
}

// Records returns the records that the inspector still has, of those after the given number.
func (c *Client) Records(ctx context.Context, f Filter, after uint64) (inspectapi.Records, error) {
	query := f.query()
	query.Set("after", strconv.FormatUint(after, 10))
	return get(ctx, c, "records", query, func(answer inspectapi.Records) bool {
		return answer.Instance != "" && !slices.Contains(answer.Records, nil)
	})
}

// Why explains whether a connection sees an actor, which is named by its id, label or key.
func (c *Client) Why(ctx context.Context, conn uint64, actor string) (inspectapi.Why, error) {
	query := url.Values{"conn": {strconv.FormatUint(conn, 10)}, "actor": {actor}}
	return get(ctx, c, "why", query, func(answer inspectapi.Why) bool { return answer.Rule != "" })
}
