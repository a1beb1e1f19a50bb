package docs_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/earshot-net/earshot/"

// The directions that architecture.md gives. A name also stands for the packages below it, and those of this module are
// written without its path.
func TestImportsGoOneWay(t *testing.T) {
	outside := []string{"net", "crypto/tls", "github.com/quic-go"}
	shell := slices.Concat(outside, []string{"replication.", "internal/transport", "internal/session", "internal/harness", "internal/probe"})
	optional := []string{"replication/nettest", "replication/inspect", "replication/metrics", "replication/web", "replication/cluster"}
	heavy := []string{"github.com/nats-io", "github.com/prometheus", "github.com/quic-go/webtransport-go", "github.com/chromedp"}
	forbidden := map[string][]string{
		"internal/world":      {module},
		"internal/wire":       slices.Concat(outside, []string{module}),
		"actor":               slices.Concat(shell, []string{"rpc", "internal/wire", "internal/router"}),
		"rpc":                 slices.Concat(shell, []string{"internal/wire", "internal/router"}),
		"relevancy":           slices.Concat(shell, []string{"internal/wire", "internal/authority"}),
		"internal/state":      slices.Concat(shell, []string{"internal/world"}),
		"internal/router":     slices.Concat(shell, []string{"internal/authority", "internal/replica"}),
		"replication/schema":  slices.Concat(shell, []string{"internal/authority", "internal/replica"}),
		"internal/authority":  slices.Concat(shell, []string{"internal/replica"}),
		"internal/replica":    slices.Concat(shell, []string{"internal/authority", "internal/interest"}),
		"replication":         slices.Concat(optional, heavy, []string{"internal/gen", "net/http"}),
		"replication/nettest": slices.Concat(heavy, []string{"testing"}),
		"replication/inspect": heavy,
		"cmd/earshot":         slices.Concat(optional, heavy),
	}
	for pkg, names := range forbidden {
		listed, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{join .Deps " "}}`, module+pkg).Output()
		deps := strings.Fields(string(listed))
		if err != nil || len(deps) == 0 {
			t.Fatalf("%s: %v", pkg, err)
		}
		for _, dep := range deps {
			for _, name := range names {
				if matches(dep, name) || matches(dep, module+name) {
					t.Errorf("%s depends on %s", pkg, dep)
				}
			}
		}
	}
}

// matches takes a name that ends in a dot for that package alone.
func matches(dep, name string) bool {
	return dep+"." == name || strings.HasPrefix(dep+"/", strings.TrimSuffix(name, "/")+"/")
}
