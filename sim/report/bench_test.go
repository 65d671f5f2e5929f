package report

import "testing"

func BenchmarkHTMLOf5000Steps(b *testing.B) {
	r := long(5000, 5000)
	for b.Loop() {
		if _, err := page(r); err != nil {
			b.Fatal(err)
		}
	}
}
