package atomicfile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func mustWrite(t *testing.T, path, text string) {
	t.Helper()
	if err := Write(path, []byte(text)); err != nil {
		t.Fatal(err)
	}
}

// wantOnly checks that path holds text and that nothing lies beside it.
func wantOnly(t *testing.T, path, text string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != text {
		t.Errorf("the file holds %.20q (%v), want %q", got, err, text)
	}
	if entries, _ := os.ReadDir(filepath.Dir(path)); len(entries) != 1 {
		t.Errorf("the folder holds %v, want one file", entries)
	}
}

func TestCreatesFoldersAndReplaces(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a", "b", "report.html")
	for _, text := range []string{"a long first text", "short", ""} {
		mustWrite(t, path, text)
		wantOnly(t, path, text)
	}
}

func TestErrorNamesThePathAndLosesNothing(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	mustWrite(t, file, "old")
	for _, path := range []string{filepath.Dir(file), filepath.Join(file, "below")} {
		if err := Write(path, []byte("new")); err == nil || !strings.Contains(err.Error(), path) {
			t.Errorf("writing %s: %v", path, err)
		}
		wantOnly(t, file, "old")
	}
}
