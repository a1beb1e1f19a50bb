package inspectclient

import (
	"context"
	"errors"
	"time"

	"github.com/earshot-net/earshot/internal/inspectapi"
)

// Follow gives show the records that the inspector has, and then each new lot, until ctx ends or show fails.
// Once it has had an answer it outlasts outages and restarts, and tells note of them.
func (c *Client) Follow(ctx context.Context, f Filter, show func(inspectapi.Records) error, note func(string)) error {
	var instance string
	var after uint64
	for lost := false; ; {
		answer, err := c.Records(ctx, f, after)
		_, mayPass := errors.AsType[outage](err)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case mayPass && instance != "":
			if !lost {
				note("trying again until it is back: " + err.Error())
			}
			lost = true
		case err != nil:
			return err
		case instance != "" && answer.Instance != instance:
			// The question used the old server's numbers, so this answer may lack the new one's first records.
			note("the server has restarted: following the new one from its start")
			instance, after, lost = answer.Instance, 0, false
		default:
			if lost {
				note("the server is back")
			}
			if err := show(answer); err != nil {
				return err
			}
			instance, after, lost = answer.Instance, answer.Next, false
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(c.pause):
		}
	}
}
