package report

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var annotation = regexp.MustCompile(`^::error (file=[^:,]+,)?(line=\d+,)?title=[^:,]*::`)

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestGitHubActions(t *testing.T) {
	summary := filepath.Join(t.TempDir(), "summary")
	workspace, _ := filepath.Abs("../..")
	env := map[string]string{"GITHUB_STEP_SUMMARY": summary, "GITHUB_WORKSPACE": workspace}
	if stdout, stderr := write(t, Output{}, failing(), env); strings.Contains(stdout+stderr, "::error") {
		t.Error("annotations outside GitHub Actions")
	}

	env["GITHUB_ACTIONS"] = "true"
	want := []string{"::error file=sim/report/out/no-gap.trace,line=9,title=sseprove%3A no-gap is broken::", "%0A  > 6. The page gets event 2."}
	stdout, _ := write(t, Output{}, failing(), env)
	wantText(t, stdout, want, nil)
	stdout, stderr := write(t, Output{JSON: true}, gated(), env)
	decode(t, stdout)
	wantText(t, stderr, append(want, "file=sim/report/traces/stale.trace,", "::the hazard drop never fired\n"), []string{expected().Message})

	wantText(t, read(t, summary), []string{"<h3>FAIL: sseprove explore client/skip-gap</h3>", "<h3>FAIL: sseprove gate</h3>", "&lt;- breaks no-gap"}, nil)
}

func TestStepSummaryStaysUnderGitHubsLimit(t *testing.T) {
	r := &Result{Command: "replay"}
	for range 2000 {
		r.Parts = append(r.Parts, replayed("red.trace", gap()))
	}
	if got := stepSummary(r.Conclude()); len(got) >= 1<<20 || !strings.HasSuffix(got, "bytes more)</pre>\n\n") {
		t.Errorf("%d bytes, ending in %q", len(got), got[len(got)-40:])
	}
}

func TestAFileThatCannotBeWrittenStopsNothingElse(t *testing.T) {
	folder := t.TempDir()
	var stdout bytes.Buffer
	o := Output{Stdout: &stdout, JUnit: folder, HTML: filepath.Join(folder, "new", "report.html"), Getenv: func(string) string { return "" }}
	if err := o.Write(failing()); err == nil || !strings.Contains(err.Error(), folder) {
		t.Errorf("got %v, want an error that names %s", err, folder)
	}
	for _, rendered := range []string{stdout.String(), read(t, o.HTML)} {
		wantText(t, rendered, []string{gap().Message}, nil)
	}
}
