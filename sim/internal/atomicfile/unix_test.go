//go:build unix

package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestOthersCanReadTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "junit.xml")
	mustWrite(t, path, "text")
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o644 {
		t.Errorf("got %v (%v), want mode 0644", info, err)
	}
}

func TestAFileKeepsItsPermissions(t *testing.T) {
	path := filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(path, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	mustWrite(t, path, "new")
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("got %v (%v), want mode 0600", info, err)
	}
}

// A limit on file size stops the write halfway, as a full disk would.
func TestInterruptedWriteKeepsTheOldFile(t *testing.T) {
	const limit = 1 << 20
	path := filepath.Join(t.TempDir(), "kept.trace")
	mustWrite(t, path, "old")
	var before syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &before); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: limit, Max: before.Max}); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &before) }()
	for _, target := range []string{path, path + ".new"} {
		if err := Write(target, make([]byte, 2*limit)); !errors.Is(err, syscall.EFBIG) {
			t.Errorf("got %v, want a write that was cut short", err)
		}
		wantOnly(t, path, "old")
	}
}
