// Package browsertest drives pages in headless Chromium, as a user would.
//
// It uses $EARSHOT_CHROMIUM, or else a Chromium on the PATH. With neither it skips the test, or fails it if
// $EARSHOT_REQUIRE_BROWSER is set. Screenshots are saved if $EARSHOT_SCREENSHOTS names a directory.
package browsertest

import (
	"context"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// patience bounds each step. It is for a machine that is busy, and only a failing test waits it out.
const patience = time.Minute

// Browser is a running Chromium.
type Browser struct {
	t   testing.TB
	ctx context.Context
}

// Start runs a Chromium until the test ends.
func Start(t testing.TB) *Browser {
	t.Helper()
	// Not the test's context: that ends before the tabs have been checked and closed.
	allocator, stop := chromedp.NewExecAllocator(context.Background(),
		chromedp.ExecPath(find(t)),
		chromedp.Flag("headless", true),
		chromedp.Flag("no-sandbox", os.Getuid() == 0), // Chromium refuses its sandbox to root
		chromedp.Flag("disable-gpu", true),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("no-first-run", true),
		chromedp.Flag("disable-background-networking", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-sync", true),
		chromedp.Flag("disable-dev-shm-usage", true), // a container's is tiny
	)
	t.Cleanup(stop)
	ctx, cancel := chromedp.NewContext(allocator)
	t.Cleanup(cancel)
	if err := chromedp.Do(ctx); err != nil {
		t.Fatalf("starting Chromium: %v", err)
	}
	return &Browser{t, ctx}
}

func find(t testing.TB) string {
	t.Helper()
	if path := os.Getenv("EARSHOT_CHROMIUM"); path != "" {
		return path
	}
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	const missing = "this test needs Chromium: put chromium, chromium-browser or google-chrome on the PATH, or name one in EARSHOT_CHROMIUM"
	if os.Getenv("EARSHOT_REQUIRE_BROWSER") != "" {
		t.Fatal(missing)
	}
	t.Skip(missing)
	return ""
}
