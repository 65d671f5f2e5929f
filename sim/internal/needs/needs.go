// Package needs lets a test depend on a program that may not be installed.
package needs

import (
	"os"
	"os/exec"
	"testing"
)

// Program returns the path of the named program. Without it the test is skipped,
// or fails under CI=true, where a skip would pass for a check.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name+" is not on PATH")
	}
	return path
}

// Missing skips the test for the reason given, or fails it under CI=true.
func Missing(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}
