package browsertest

import (
	"fmt"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

// Point waits for an element that matches a CSS selector and shows some text, and moves the mouse to its middle,
// which it returns.
func (tab *Tab) Point(selector, text string) (x, y float64) {
	tab.t.Helper()
	middle := fmt.Sprintf(`((el) => {
		if (!el) return null;
		el.scrollIntoView({block: "nearest"});
		const box = el.getClientRects()[0], x = box.x + box.width / 2, y = box.y + box.height / 2;
		return el.contains(document.elementFromPoint(x, y)) ? [x, y] : null;
	})(%s)`, element(selector, text))
	// A live page may move it before the mouse is there.
	mouse := [2]float64{-1, -1}
	for range 100 {
		at := poll[[2]float64](tab, describe(selector, text), middle)
		if at == mouse {
			return at[0], at[1]
		}
		mouse = at
		Run(tab, chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, at[0], at[1]))
	}
	tab.t.Fatalf("%s never stands still", describe(selector, text))
	return 0, 0
}

// Click points at an element, and clicks it.
func (tab *Tab) Click(selector, text string) {
	tab.t.Helper()
	Run(tab, chromedp.MouseClickXY(tab.Point(selector, text)))
}

// Press sends keys to whatever has the focus. "\r" is Enter.
func (tab *Tab) Press(keys string) {
	tab.t.Helper()
	Run(tab, chromedp.KeyEvent(keys))
}

// Hold puts down a key, which it names as KeyboardEvent.code does, such as "KeyW". It types nothing.
func (tab *Tab) Hold(code string) (release func()) {
	tab.t.Helper()
	send := func(kind input.DispatchKeyEventType) {
		tab.t.Helper()
		Call(tab, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: kind, Code: code})
	}
	send(input.DispatchKeyEventTypeRawKeyDown)
	return func() { send(input.DispatchKeyEventTypeKeyUp) }
}

// Type clicks an input, and types over its text.
func (tab *Tab) Type(selector, keys string) {
	tab.t.Helper()
	tab.Click(selector, "")
	Eval[chromedp.Void](tab, "document.activeElement.select()")
	tab.Press(keys)
}

// Choose waits for a select to have an option with some text, and chooses it. The mouse cannot reach a native menu.
func (tab *Tab) Choose(selector, text string) {
	tab.t.Helper()
	poll[bool](tab, describe(selector, text), fmt.Sprintf(`((select) => {
		const option = [...select?.options ?? []].find((o) => o.text.includes(%s));
		if (!option) return null;
		select.value = option.value;
		return select.dispatchEvent(new Event("change", {bubbles: true}));
	})(document.querySelector(%s))`, literal(text), literal(selector)))
}
