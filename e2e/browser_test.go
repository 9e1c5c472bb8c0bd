package e2e

import (
	"bufio"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mxschmitt/playwright-go"

	"github.com/factotum/factotum/appliance/config"
	"github.com/factotum/factotum/runtimes"
)

// browserTests are tests of the console, by name.
type browserTests map[string]func(*testing.T, playwright.Browser)

// run runs them side by side, in one Chromium: much of their time is waiting.
func (tests browserTests) run(t *testing.T) {
	browser := startChromium(t)
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, browser)
		})
	}
}

func startChromium(t *testing.T) playwright.Browser {
	check := func(path string, err error) string {
		if err != nil {
			t.Fatalf("%v; `make test` installs what the console's tests need", err)
		}
		return path
	}
	driver := check(runtimes.Playwright(t.Context(), check(config.CacheDir()), nil))
	t.Setenv("PLAYWRIGHT_CLI_PATH", filepath.Join(driver, "cli.js"))
	t.Setenv("PLAYWRIGHT_NODEJS_PATH", check(exec.LookPath("node")))
	pw, err := playwright.Run(&playwright.RunOptions{DriverDirectory: driver})
	check("", err)
	t.Cleanup(func() { _ = pw.Stop() })
	browser, err := pw.Chromium.Launch(playwright.BrowserTypeLaunchOptions{
		ExecutablePath: new(check(exec.LookPath("chromium"))),
		Args:           []string{"--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost, EXCLUDE *.localhost"},
	})
	check("", err)
	t.Cleanup(func() { browser.Close() })
	return browser
}

// serveConsole starts `serve`, and returns its login link.
func serveConsole(h *home, address string) *url.URL {
	cmd := h.command("serve", "--listen", address)
	cmd.Stderr = h.t.Output()
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		h.t.Fatal(err)
	}
	h.t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	link, err := url.Parse(strings.TrimSpace(line))
	if err != nil || link.Host == "" {
		h.t.Fatalf("serve printed %q", line)
	}
	return link
}

// consoleTab is a browser that is logged in to a home's console.
type consoleTab struct {
	playwright.Page
	t       *testing.T
	expect  playwright.PlaywrightAssertions
	address string
	// refusals says that a page is expected to run into its content policy.
	refusals bool
}

func openConsole(t *testing.T, browser playwright.Browser, h *home) *consoleTab {
	// The first run looks for Ollama: never at its usual port, and only where the test has put one.
	closed := newSite(t, nil)
	closed.Close()
	if !slices.ContainsFunc(h.env[len(os.Environ()):], func(v string) bool { return strings.HasPrefix(v, "OLLAMA_HOST=") }) {
		h.env = append(h.env, "OLLAMA_HOST="+closed.URL)
	}
	return logIn(t, browser, serveConsole(h, "127.0.0.1:0"))
}

func logIn(t *testing.T, browser playwright.Browser, link *url.URL) *consoleTab {
	page, err := browser.NewPage(playwright.BrowserNewPageOptions{Viewport: &playwright.Size{Width: 1200, Height: 900}})
	if err != nil {
		t.Fatal(err)
	}
	page.SetDefaultTimeout(patience())
	b := &consoleTab{Page: page, t: t, expect: playwright.NewPlaywrightAssertions(patience()), address: link.Host}
	t.Cleanup(func() { page.Close() })
	page.OnPageError(func(err error) { t.Errorf("a script failed: %v", err) })
	page.OnConsole(func(m playwright.ConsoleMessage) {
		if !b.refusals && strings.Contains(m.Text(), "Content Security Policy") && !strings.Contains(m.Text(), "frame-ancestors") {
			t.Errorf("the page broke its own content policy: %s", m.Text())
		}
	})
	b.visit(link.String())
	b.ok(b.Locator("#page > *").First().WaitFor())
	return b
}

// patience is how many milliseconds a page gets. The first run of a sandbox
// installs and compiles it, which FACTOTUM_HASTE says is done.
func patience() float64 {
	if os.Getenv("FACTOTUM_HASTE") != "" {
		return 8000
	}
	return 90_000
}

func (b *consoleTab) ok(err error) {
	b.t.Helper()
	if err != nil {
		text, _ := b.Locator("body").InnerText()
		b.t.Fatalf("%v\nthe page says:\n%s", err, text)
	}
}

func (b *consoleTab) visit(address string) {
	b.t.Helper()
	_, err := b.Goto(address)
	b.ok(err)
}

func (b *consoleTab) sees(texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		b.ok(b.expect.Locator(b.Locator("body")).ToContainText(text, playwright.LocatorAssertionsToContainTextOptions{UseInnerText: new(true)}))
	}
}

func (b *consoleTab) lacks(text string) {
	b.t.Helper()
	b.ok(b.expect.Locator(b.Locator("body")).Not().ToContainText(text, playwright.LocatorAssertionsToContainTextOptions{UseInnerText: new(true)}))
}

func (b *consoleTab) status(want string) {
	b.t.Helper()
	b.ok(b.expect.Locator(b.Locator("#status")).ToHaveText(want))
}

func (b *consoleTab) click(button string) {
	b.t.Helper()
	b.ok(b.GetByRole("button", playwright.PageGetByRoleOptions{Name: button, Exact: new(true)}).Click())
}

func (b *consoleTab) fill(label, text string) {
	b.t.Helper()
	b.ok(b.GetByLabel(label, playwright.PageGetByLabelOptions{Exact: new(true)}).Fill(text))
}

func (b *consoleTab) send(text string) {
	b.t.Helper()
	b.fill("Message", text)
	b.ok(b.Keyboard().Press("Enter"))
}

// open goes to a page of the console, such as "settings/keys".
func (b *consoleTab) open(page string) {
	b.t.Helper()
	b.visit("http://" + b.address + "/#/" + page)
}

// away looks at another page, and comes back.
func (b *consoleTab) away() {
	b.t.Helper()
	b.open("files")
	b.sees("Drop files here")
	_, err := b.GoBack()
	b.ok(err)
}

func (b *consoleTab) holds(label, text string) {
	b.t.Helper()
	b.ok(b.expect.Locator(b.box(label)).ToHaveValue(text))
}

func (b *consoleTab) inSight(selector string) {
	b.t.Helper()
	b.ok(b.expect.Locator(b.Locator(selector).First()).ToBeInViewport())
}

// audit has axe-core look for serious obstacles to those who use a keyboard or a screen reader.
func (b *consoleTab) audit(name string) {
	b.t.Helper()
	if loaded, _ := b.Evaluate(`"axe" in window`); loaded != true {
		_, err := b.Evaluate(readFile(b.t, "node_modules/axe-core/axe.min.js") + ";0")
		b.ok(err)
	}
	found, err := b.Evaluate(`axe.run({preload: false, resultTypes: ["violations"]}).then(r => r.violations.filter(v => ["serious", "critical"].includes(v.impact))
		.map(v => v.help + ": " + v.nodes.slice(0, 3).map(n => n.html.slice(0, 200) + " " + n.failureSummary)).join("\n"))`)
	if b.ok(err); found != "" {
		b.t.Errorf("%s: %s", name, found)
	}
}

// photograph checks that the page fits a phone and passes axe-core, light on a
// desktop and dark on a phone. If FACTOTUM_SCREENSHOTS names a folder, it saves both there.
func (b *consoleTab) photograph(name string) {
	b.t.Helper()
	before := *b.ViewportSize()
	for _, device := range []struct {
		name          string
		width, height int
		scheme        *playwright.ColorScheme
	}{{"desktop", 1200, 900, playwright.ColorSchemeLight}, {"phone", 390, 844, playwright.ColorSchemeDark}} {
		b.ok(b.SetViewportSize(device.width, device.height))
		b.ok(b.EmulateMedia(playwright.PageEmulateMediaOptions{ColorScheme: device.scheme}))
		wide, err := b.Evaluate(`[...document.querySelectorAll("html, .scroll")].some(e => e.scrollWidth > e.clientWidth)`)
		if b.ok(err); wide != false {
			b.t.Errorf("%s scrolls sideways on a %s", name, device.name)
		}
		b.audit(name + " on a " + device.name)
		if dir := os.Getenv("FACTOTUM_SCREENSHOTS"); dir != "" {
			_, err := b.Screenshot(playwright.PageScreenshotOptions{Path: new(filepath.Join(dir, name+"-"+device.name+".png"))})
			b.ok(err)
		}
	}
	b.ok(b.SetViewportSize(before.Width, before.Height))
}
