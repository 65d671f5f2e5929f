package model

import (
	"fmt"
	"strconv"
	"strings"
)

// Quoted is the text in quotes, shortened if it is long.
func (t Text) Quoted() string {
	const longest = 40
	if runes := []rune(t.String()); len(runes) > longest {
		return strconv.Quote(string(runes[:longest]) + "…")
	}
	return strconv.Quote(t.String())
}

func (k RequestKind) String() string {
	switch k {
	case StreamRequest:
		return "a stream request"
	case SnapshotRequest:
		return "a snapshot request"
	default:
		return "a submit"
	}
}

// DescribeEvent says what an event changes, without its ticket or seq.
func (env *Env) DescribeEvent(e *Event) string {
	switch e.Kind {
	case ItemEvent:
		return "item " + e.Text.Quoted()
	case EditEvent:
		return fmt.Sprintf("edit %d %s", e.Replaces, e.Text.Quoted())
	default:
		return env.Name(e.Status)
	}
}

// DescribeView says what a view shows, such as `REVIEW ["a", "b"] at seq 3 (syncing)`.
func (env *Env) DescribeView(view View) string {
	if view.Has == 0 {
		return "nothing"
	}
	text := env.Name(view.Status)
	if view.Items != 0 {
		text += " [" + env.describeItems(view.Items) + "]"
	}
	if view.Has&HasCursor != 0 {
		text += fmt.Sprintf(" at seq %d", view.Seq)
	}
	if view.Syncing {
		text += " (syncing)"
	}
	if view.Conflict {
		text += " (conflict)"
	}
	return text
}

func (env *Env) describeItems(list Items) string {
	const most = 12
	var texts []string
	skip := max(0, env.Lists.Len(list)-most)
	if skip > 0 {
		texts = append(texts, fmt.Sprintf("%d more", skip))
	}
	for _, item := range env.Lists.expandFrom(nil, list, int32(skip)) {
		texts = append(texts, item.Text.Quoted())
	}
	return strings.Join(texts, ", ")
}
