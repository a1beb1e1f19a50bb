package schema_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/schema"
)

// These have gained something since their code, which has no fields and no components, was generated.
type (
	gainedField struct {
		actor.Base
		HP int `net:"all"`
	}
	gainedComponent struct {
		actor.Base
		testgame.Health
	}
)

func TestStaleCodeThatStillCompilesIsRefusedAtTheStart(t *testing.T) {
	for mention, stale := range map[string]schema.Type{
		`HP "all"`: schema.Actor(schema.Options{}, schema.NewPart(schema.PartSpec[gainedField, struct{}]{})),
		"Health":   schema.Actor(schema.Options{}, schema.NewPart(schema.PartSpec[gainedComponent, struct{}]{})),
	} {
		_, err := replication.Listen("localhost:0", schema.New(stale), nil)
		if got := fmt.Sprint(err); !strings.Contains(got, "run go generate") || !strings.Contains(got, mention) {
			t.Errorf("got %s, want it to mention %s", got, mention)
		}
	}
}
