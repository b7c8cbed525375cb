// Package browsertest uses pages in Chromium as a person does, by mouse and by keyboard.
package browsertest

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

// The widths of a window.
const (
	Desktop = 1280
	Phone   = 390
)

// Browser is one tab.
type Browser struct {
	t   *testing.T
	ctx context.Context
}

// Start opens Chromium until the test ends.
func Start(t *testing.T) Browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(spvtest.Peer(t, "chromium")),
		chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-smooth-scrolling", true),
		chromedp.WSURLReadTimeout(2*time.Minute),
	)
	ctx, stop := context.WithTimeout(t.Context(), 10*time.Minute)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	b := Browser{t, ctx}
	b.do(chromedp.Navigate("about:blank"))
	b.Resize(Desktop)
	return b
}

// For returns the same tab for a subtest.
func (b Browser) For(t *testing.T) Browser { return Browser{t, b.ctx} }

// FailOnErrors fails the test if, before it ends, a script throws or the page's policy blocks something.
func (b Browser) FailOnErrors() {
	ctx, stop := context.WithCancel(b.ctx)
	messages, done := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(done)
		for message, err := range messages {
			if err == nil && (message.IsException() || message.Source == "security") {
				b.t.Error(message)
			}
		}
	}()
	b.t.Cleanup(func() {
		stop()
		<-done
	})
}

func (b Browser) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, actions...))
}

// Open loads a page afresh, as following a link from elsewhere does.
func (b Browser) Open(address string) {
	b.t.Helper()
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(address))
}

// Resize sets the window's width.
func (b Browser) Resize(width int64) { b.do(chromedp.EmulateViewport(width, 900)) }

// Emulate takes screen or print, and light or dark.
func (b Browser) Emulate(medium, scheme string) {
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: medium, Features: features})
	require.NoError(b.t, err)
}

// Screenshot returns the window as a PNG.
func (b Browser) Screenshot() []byte {
	png, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
	require.NoError(b.t, err)
	return png
}

func evaluate[T any](b Browser, script string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	require.NoError(b.t, err, script)
	return value
}

// Eval returns the value of an expression or a promise, as text.
func (b Browser) Eval(script string) string {
	b.t.Helper()
	return evaluate[string](b, "Promise.resolve("+script+").then(String)")
}

// Is returns the truth of an expression.
func (b Browser) Is(script string) bool {
	b.t.Helper()
	return evaluate[bool](b, "Boolean("+script+")")
}

// Await waits until an expression is true, through any loading of pages.
func (b Browser) Await(script string) {
	b.t.Helper()
	require.Eventually(b.t, func() bool {
		holds, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("Boolean("+script+")"))
		return err == nil && holds
	}, time.Minute, 20*time.Millisecond, script)
}

// Quote makes text a string of JavaScript.
func Quote(text string) string {
	encoded, _ := json.Marshal(text) // a string always encodes
	return string(encoded)
}

// Element is an expression for the first element that fits a selector.
func Element(selector string) string { return "document.querySelector(" + Quote(selector) + ")" }

// Elements is an expression for an array of them all.
func Elements(selector string) string {
	return "[...document.querySelectorAll(" + Quote(selector) + ")]"
}

const squeezed = `.textContent.replace(/\s+/g, " ").trim()`

// Text returns the text of the first element that fits, with single spaces.
func (b Browser) Text(selector string) string {
	b.t.Helper()
	return evaluate[string](b, Element(selector)+squeezed)
}

// Texts is [Browser.Text] for all that fit.
func (b Browser) Texts(selector string) []string {
	b.t.Helper()
	return evaluate[[]string](b, Elements(selector)+".map((e) => e"+squeezed+")")
}

// Rows returns the cells of each row that fits, with "|" between them.
func (b Browser) Rows(selector string) []string {
	b.t.Helper()
	return evaluate[[]string](b, Elements(selector)+".map((row) => [...row.cells].map((e) => e"+squeezed+`).join("|"))`)
}

// Click scrolls to an element and clicks it with the mouse, so it must not be covered.
func (b Browser) Click(selector string) {
	b.t.Helper()
	at := evaluate[[2]float64](b, fmt.Sprintf(`((e) => {
		e.scrollIntoView({block: "center", inline: "nearest"});
		const box = e.getClientRects()[0];
		return [box.x + box.width / 2, box.y + box.height / 2];
	})(%s)`, Element(selector)))
	b.do(chromedp.MouseClickXY(at[0], at[1]))
}

// Type sends keys, as package kb names them, to whatever has the focus.
func (b Browser) Type(keys string, modifiers ...chromedp.Modifier) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(keys, chromedp.KeyModifiers(modifiers...)))
}

// Enter presses that key as a keyboard does. Type sends its character apart, which would go on to press whatever has
// taken the focus.
func (b Browser) Enter() {
	b.t.Helper()
	for _, event := range []input.DispatchKeyEventParams{{Type: "keyDown", Text: "\r"}, {Type: "keyUp"}} {
		event.Key, event.Code, event.WindowsVirtualKeyCode = "Enter", "Enter", '\r'
		_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, event)
		require.NoError(b.t, err)
	}
}

// TabTo presses Tab until an element that fits has the focus.
func (b Browser) TabTo(selector string) {
	b.t.Helper()
	const patience = 300
	for range patience {
		if b.Type(kb.Tab); b.Is("document.activeElement.matches(" + Quote(selector) + ")") {
			return
		}
	}
	b.t.Fatalf("Tab does not reach %s", selector)
}

// Loading does something that loads another page, and waits for that.
func (b Browser) Loading(action func()) {
	b.t.Helper()
	b.Eval("window.isOld = true")
	action()
	b.Await(`!window.isOld && document.readyState === "complete"`)
}

// Follow clicks what leads to another page.
func (b Browser) Follow(selector string) {
	b.t.Helper()
	b.Loading(func() { b.Click(selector) })
}

// Reach is [Browser.Follow] by keyboard.
func (b Browser) Reach(selector string) {
	b.t.Helper()
	b.TabTo(selector)
	b.Loading(b.Enter)
}

// Download clicks what saves a file, and returns its text.
func (b Browser) Download(selector string) string {
	b.t.Helper()
	dir := b.t.TempDir()
	_, err := chromedp.Call(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: dir})
	require.NoError(b.t, err)
	b.Click(selector)
	var saved []string
	require.Eventually(b.t, func() bool {
		saved, _ = filepath.Glob(filepath.Join(dir, "*"))
		return len(saved) == 1 && filepath.Ext(saved[0]) != ".crdownload" && filepath.Base(saved[0])[0] != '.'
	}, time.Minute, 20*time.Millisecond)
	return string(spvtest.Read(b.t, saved[0]))
}

// Back goes one step back within a page, and waits for the page to follow.
func (b Browser) Back() {
	b.t.Helper()
	b.Eval(`new Promise((done) => { addEventListener("hashchange", () => setTimeout(done), {once: true}); history.back(); })`)
}

// FitsItsWindow reports whether the page needs no scrolling sideways.
func (b Browser) FitsItsWindow() bool {
	return b.Is("document.documentElement.scrollWidth <= document.documentElement.clientWidth")
}

// Shows reports whether an element, given as an expression, is in the window and under nothing else.
func (b Browser) Shows(element string) bool {
	b.t.Helper()
	return b.Is(fmt.Sprintf(`((e, box = e.getClientRects()[0]) => e.contains(document.elementFromPoint(box.right - 2, box.y + box.height / 2)))(%s)`, element))
}

// Contrast returns that of an element's text or of its pseudo-element with its own background, as WCAG defines it.
func (b Browser) Contrast(selector, pseudo string) float64 {
	b.t.Helper()
	return evaluate[float64](b, fmt.Sprintf(`((e) => {
		const linear = (c) => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4;
		const light = (colour) => [0.2126, 0.7152, 0.0722].reduce((sum, w, i) => sum + w * linear(colour.match(/[\d.]+/g)[i] / 255), 0.05);
		const ratio = light(getComputedStyle(e, %s).color) / light(getComputedStyle(e).backgroundColor);
		return Math.max(ratio, 1 / ratio);
	})(%s)`, Quote(pseudo), Element(selector)))
}
