package browsertest

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/chromedp/chromedp"
)

const pollEvery = 25 * time.Millisecond

// Wait polls a JavaScript expression until it is truthy.
func (tab *Tab) Wait(expression string) {
	tab.t.Helper()
	poll[bool](tab, expression, "Boolean("+expression+") || null")
}

// WaitText waits for an element that matches a CSS selector and shows some text, and returns all that it shows.
func (tab *Tab) WaitText(selector, text string) string {
	tab.t.Helper()
	return poll[string](tab, describe(selector, text), element(selector, text)+"?.innerText")
}

// WaitGone waits until there is no such element.
func (tab *Tab) WaitGone(selector, text string) {
	tab.t.Helper()
	poll[bool](tab, "the end of "+describe(selector, text), "!"+element(selector, text)+" || null")
}

// Drawn waits until the page has drawn what it has been told so far.
func (tab *Tab) Drawn() {
	tab.t.Helper()
	Eval[bool](tab, "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done(true))))")
}

// poll returns the first value of an expression that is neither null nor undefined.
func poll[T any](tab *Tab, what, expression string) T {
	tab.t.Helper()
	ticker := time.NewTicker(pollEvery)
	defer ticker.Stop()
	for deadline := time.Now().Add(patience); ; <-ticker.C {
		value, err := try(tab, chromedp.Evaluate[*T](expression)) // it may fail while a page loads
		if err == nil && value != nil {
			return *value
		}
		if tab.faultsSoFar() != "" || time.Now().After(deadline) {
			shown, _ := try(tab, chromedp.Evaluate[string]("document.body.innerText"))
			tab.t.Fatalf("gave up waiting for %s (last error: %v). The page shows:\n%.4000s", what, err, shown)
		}
	}
}

func describe(selector, text string) string { return fmt.Sprintf("%s with %q", selector, text) }

// element returns an expression for the first visible match of a selector that shows the text.
func element(selector, text string) string {
	return fmt.Sprintf("[...document.querySelectorAll(%s)].find((el) => el.checkVisibility() && el.innerText.includes(%s))", literal(selector), literal(text))
}

func literal(s string) string {
	quoted, _ := json.Marshal(s) // a string always encodes
	return string(quoted)
}
