package gate

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	esbuild "github.com/evanw/esbuild/pkg/api"

	"github.com/sseprove/sseprove/sim/internal/browser"
	"github.com/sseprove/sseprove/sim/internal/needs"
)

// prelude gives a script until(test), which waits for a view of the page, and start(ticket), which mounts it.
const prelude = `
let view = {}, wake = () => {};
const until = async (test) => { while (!test(view)) await new Promise((resolve) => (wake = resolve)); return view; };
const start = (ticket) => page.default({ baseUrl: location.origin, token: "ann", ticket, render: (v) => { view = v; wake(); } });
`

// The gate judges an example's page against its config, and the probe its server. This is the two of them together.
func TestEachExamplesPageWorksWithItsServerInChromium(t *testing.T) {
	tab := browser.Start(t)
	for name, test := range map[string]struct{ script, want string }{
		"jobs": {`
			document.cookie = "session=ann; path=/";
			const unmount = start();
			const { ticket } = await until((v) => v.status === "queued");
			const report = (body) => fetch("/api/jobs/" + ticket + "/report", { method: "POST", body: JSON.stringify(body) });
			await report({ job: { state: "running" } });
			await report({ log: { line: "é" } });
			await until((v) => v.cursor === 2);
			unmount();
			await report({ log: { line: "b" } });
			start(ticket);
			await until((v) => v.cursor === 3);
			await report({ job: { state: "succeeded" } });
			await until((v) => v.cursor === 4);`, "succeeded éb"},
		"tokens": {`
			// The POST's stream ends after its first read, so the rest must come by resuming.
			const realFetch = fetch;
			window.fetch = async (url, init) => {
				const response = await realFetch(url, init);
				return init.method === "POST" ? new Response((await response.body.getReader().read()).value) : response;
			};
			start();
			await until((v) => v.status && v.status !== "in_progress");`,
			"completed A stream that can drop must say where to resume , and say when it is done ✓"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join("..", "..", "docs", "examples", name)
			bundle := esbuild.Build(esbuild.BuildOptions{EntryPoints: []string{filepath.Join(dir, "page.ts")}, Bundle: true, GlobalName: "page"})
			if len(bundle.Errors) > 0 {
				t.Fatal(bundle.Errors[0].Text)
			}
			if err := chromedp.Do(tab, chromedp.Navigate(listen(t, filepath.Join(dir, "server.mjs")))); err != nil {
				t.Fatal(err)
			}
			script := "(async () => {" + string(bundle.OutputFiles[0].Contents) + prelude + test.script + `return view.status + " " + view.items.join("");})()`
			if got, err := chromedp.Run(tab, chromedp.Evaluate[string](script, chromedp.EvalAwaitPromise)); err != nil || got != test.want {
				t.Errorf("the page shows %q, %v; want %q", got, err, test.want)
			}
		})
	}
}

// listen starts a Node server on a free port, and returns the address that it prints.
func listen(t *testing.T, file string) string {
	t.Helper()
	server := exec.CommandContext(t.Context(), needs.Program(t, "node"), file)
	server.Env, server.Stderr = append(os.Environ(), "PORT=0"), os.Stderr
	stdout, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	url, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(url)
}
