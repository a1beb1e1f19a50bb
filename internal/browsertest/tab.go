package browsertest

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// Tab is a page. Its methods end the test when they fail, so only the test's goroutine may call them.
type Tab struct {
	t   testing.TB
	ctx context.Context

	mu     sync.Mutex
	faults []string
}

// Open loads a page in a window of its own, so that several are visible at once. An exception in it, or a violation
// of its content security policy, fails the test.
func (b *Browser) Open(url string) *Tab {
	b.t.Helper()
	ctx, cancel := chromedp.NewContext(b.ctx, chromedp.WithNewWindow(true))
	tab := &Tab{t: b.t, ctx: ctx}
	b.t.Cleanup(func() {
		cancel()
		if faults := tab.faultsSoFar(); faults != "" {
			b.t.Errorf("the page failed:\n%s", faults)
		}
	})
	if err := chromedp.Listen(ctx, tab.observe); err != nil {
		b.t.Fatalf("opening a tab: %v", err)
	}
	tab.Resize(1280, 800)
	tab.Go(url)
	return tab
}

func (tab *Tab) observe(event any) {
	tab.mu.Lock()
	defer tab.mu.Unlock()
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		tab.faults = append(tab.faults, (&chromedp.ExceptionError{ExceptionDetails: e.ExceptionDetails}).Error())
	case *log.EventEntryAdded:
		if e.Entry.Source == log.EntrySourceSecurity && e.Entry.Level == log.EntryLevelError {
			tab.faults = append(tab.faults, e.Entry.Text)
		}
	}
}

func (tab *Tab) faultsSoFar() string {
	tab.mu.Lock()
	defer tab.mu.Unlock()
	return strings.Join(tab.faults, "\n")
}

func try[T any](tab *Tab, action chromedp.Action[T]) (T, error) {
	ctx, cancel := context.WithTimeout(tab.ctx, patience)
	defer cancel()
	return chromedp.Run(ctx, action)
}

// Run does what Tab has no method for.
func Run[T any](tab *Tab, action chromedp.Action[T]) T {
	tab.t.Helper()
	value, err := try(tab, action)
	if err != nil {
		tab.t.Fatal(err)
	}
	return value
}

// Call sends a command of the DevTools protocol.
func Call[P, R any](tab *Tab, command cdp.Command[P, R], params P) R {
	tab.t.Helper()
	return Run(tab, func(ctx context.Context, _ *chromedp.Target) (R, error) { return chromedp.Call(ctx, command, params) })
}

// Eval returns the value of a JavaScript expression, once that has settled if it is a promise.
func Eval[T any](tab *Tab, expression string) T {
	tab.t.Helper()
	return Run(tab, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

// Go loads another page.
func (tab *Tab) Go(url string) {
	tab.t.Helper()
	Run(tab, chromedp.Navigate(url))
}

// Reload loads the page again.
func (tab *Tab) Reload() {
	tab.t.Helper()
	Run(tab, chromedp.Reload())
}

// Resize sets the size of the page, in CSS pixels.
func (tab *Tab) Resize(width, height int64) {
	tab.t.Helper()
	Run(tab, chromedp.EmulateViewport(width, height))
}

// Screenshot saves NAME-dark.png and NAME-light.png, if $EARSHOT_SCREENSHOTS names a directory.
func (tab *Tab) Screenshot(name string) {
	tab.t.Helper()
	dir := os.Getenv("EARSHOT_SCREENSHOTS")
	if dir == "" {
		return
	}
	for _, scheme := range []string{"dark", "light"} {
		features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
		Call(tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
		tab.Drawn()
		if err := os.WriteFile(filepath.Join(dir, name+"-"+scheme+".png"), Run(tab, chromedp.CaptureScreenshot()), 0o644); err != nil {
			tab.t.Fatal(err)
		}
	}
}
