package inspectclient

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/earshot-net/earshot/internal/inspectapi"
)

const (
	// patience outlasts the inspector's own for a room that is stuck, so that its explanation arrives.
	patience = 20 * time.Second
	// maxAnswer has room for all the records that an inspector keeps, each with a long error.
	maxAnswer  = 64 << 20
	maxFailure = 64 << 10
)

// outage is a failure that may pass, as when the server restarts. It hides its cause, so that a socket's EPIPE is not
// taken for standard output's.
type outage struct{ error }

// get asks an endpoint. Another program's JSON would decode as an answer in which all is well, so plausible checks it.
func get[T any](ctx context.Context, c *Client, endpoint string, query url.Values, plausible func(T) bool) (answer T, err error) {
	body, err := c.fetch(ctx, endpoint, query)
	if err == nil && (json.Unmarshal(body, &answer) != nil || !plausible(answer)) {
		err = fmt.Errorf("%s does not answer as an inspector does: check the port and the path, and that the tool and the server have the same version of Earshot", c.base)
	}
	return answer, err
}

func (c *Client) fetch(ctx context.Context, endpoint string, query url.Values) ([]byte, error) {
	target := c.base.JoinPath("api", endpoint)
	target.RawQuery = query.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return nil, err
	}
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, c.unanswered(err)
	}
	defer func() { _ = response.Body.Close() }() // it was only read
	if response.StatusCode >= http.StatusInternalServerError {
		return nil, outage{c.refusal(response)}
	} else if response.StatusCode != http.StatusOK {
		return nil, c.refusal(response)
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer+1))
	if err != nil {
		return nil, c.unanswered(err)
	} else if len(body) > maxAnswer {
		return nil, fmt.Errorf("the answer from %s is over %d MiB: check the address, or narrow the question with a filter", c.base, maxAnswer>>20)
	}
	return body, nil
}

func (c *Client) unanswered(err error) error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err // without the whole request
	}
	return outage{fmt.Errorf("no answer from %s (%w): check that the server is running, and passes this address to inspect.Listen", c.base, err)}
}

func (c *Client) refusal(response *http.Response) error {
	var failure inspectapi.Failure
	_ = json.NewDecoder(io.LimitReader(response.Body, maxFailure)).Decode(&failure) // it stays empty unless an inspector wrote it
	switch status := response.StatusCode; {
	case status/100 == 3:
		return fmt.Errorf("%s redirects to %q, and the tool follows no redirect: give the inspector's own address", c.base, response.Header.Get("Location"))
	case failure.Error == "":
		return fmt.Errorf("%s answers %d %s, and not as an inspector does: check the port, and the path that the inspector is mounted at", c.base, status, http.StatusText(status))
	case status == http.StatusUnauthorized:
		return fmt.Errorf("%s, or set $%s", failure.Error, TokenVariable)
	default:
		return errors.New(failure.Error)
	}
}
