package trace

import (
	"errors"
	"strconv"
	"strings"
	"unicode"

	"github.com/sseprove/sseprove/model"
	"github.com/sseprove/sseprove/sim"
)

// These words are the stored format: add to them, and never change one.

var verbs = [sim.NumKinds]string{
	sim.Serve: "serve", sim.Reply: "reply", sim.Push: "push", sim.Deliver: "deliver", sim.Close: "close",
	sim.Heartbeat: "heartbeat", sim.Timeout: "timeout",
	sim.Disconnect: "disconnect", sim.End: "end", sim.Cut: "cut", sim.Lag: "lag", sim.Reorder: "reorder",
	sim.Duplicate: "duplicate", sim.Drop: "drop", sim.Refuse: "unavailable", sim.Stall: "stall", sim.Resend: "resend",
	sim.Split: "split", sim.Conflict: "conflict", sim.Stray: "stray",
	sim.Mount: "mount", sim.Timer: "timer", sim.Grace: "linger", sim.Show: "show",
	sim.Unmount: "unmount", sim.Reload: "reload", sim.Hide: "hide",
	sim.Append: "append", sim.Decide: "append", sim.Prepare: "prepare", sim.PrepareVerdict: "prepare",
	sim.Commit: "commit", sim.Expire: "expire", sim.Intrude: "intrude", sim.Crash: "crash",
}

var roleNames = []string{SubmitRole: "submit", StreamRole: "stream", SnapshotRole: "snapshot"}

// variantNames names the forms of the actions that have a fixed list of them. The first is the default.
var variantNames = map[sim.Kind][]string{
	sim.Cut:     {"after-id", "after-id-clean", "in-data", "in-data-clean", "before-blank-line", "before-blank-line-clean"},
	sim.Refuse:  {"502", "503"},
	sim.Split:   model.SpellingNames,
	sim.Stray:   {"unknown-status", "not-json", "other-status", "other-ahead", "other-item"},
	sim.Intrude: {"stream", "stream-at-head", "snapshot", "append"},
}

const (
	arrow    = "->"
	loopWord = "loop"
)

// split breaks a line into words, up to a comment. A quoted text is one word, with its quotes;
// ";" and "->" are words of their own.
func split(line string) ([]string, error) {
	var words []string
	for {
		line = strings.TrimLeftFunc(line, unicode.IsSpace)
		end := 0
		switch {
		case line == "" || line[0] == '#':
			return words, nil
		case line[0] == ';':
			end = 1
		case strings.HasPrefix(line, arrow):
			end = len(arrow)
		default:
			var err error
			if end, err = wordEnd(line); err != nil {
				return nil, err
			}
		}
		words, line = append(words, line[:end]), line[end:]
	}
}

func wordEnd(line string) (int, error) {
	skipTo := 0
	for i, r := range line {
		switch {
		case i < skipTo:
		case r == '"':
			quoted, err := strconv.QuotedPrefix(line[i:])
			if err != nil {
				return 0, errors.New(`a text has no closing quote, or a \ that should be \\`)
			}
			skipTo = i + len(quoted)
		case unicode.IsSpace(r) || r == ';' || strings.HasPrefix(line[i:], arrow):
			return i, nil
		}
	}
	return len(line), nil
}

// quoteIfNeeded writes a name as one word.
func quoteIfNeeded(name string) string {
	plain := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-./", r) }
	if name == "" || name == "item" || name == "edit" || strings.ContainsFunc(name, func(r rune) bool { return !plain(r) }) {
		return strconv.Quote(name)
	}
	return name
}

// unquote reads a word that may be in quotes.
func unquote(word string) string {
	if text, err := strconv.Unquote(word); err == nil && word[0] == '"' {
		return text
	}
	return word
}
