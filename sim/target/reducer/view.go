package reducer

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sseprove/sseprove/model"
)

// view is what a state shows, apart from any world's lists.
type view struct {
	// View has no ticket and no items.
	model.View
	items []model.Text
	// invented is the name of a status that the contract does not have.
	invented string
}

// readView ignores the case of names, for languages that capitalize them, and names that it does not know.
// A part that is null is one that the view has, and that shows nothing yet.
func readView(object gjson.Result, contract *model.Contract) (v view, err error) {
	if !object.IsObject() {
		return v, errors.New("it must be an object, with a status and a cursor")
	}
	for key, value := range object.ForEach {
		var part model.Fields
		var want string
		switch strings.ToLower(key.Str) {
		case "status":
			part, want = model.HasStatus, v.readStatus(value, contract)
		case "cursor":
			part, v.Seq = model.HasCursor, model.Seq(value.Int())
			if value.Type != gjson.Number || value.Num != math.Trunc(value.Num) || value.Num < 0 || value.Num >= math.MaxInt32 {
				want = "a whole number: the seq of the last event applied, or 0"
			}
		case "items":
			part, want = model.HasItems, v.readItems(value)
		case "syncing":
			part, want = model.HasSyncing, readFlag(&v.Syncing, value)
		case "conflict":
			part, want = model.HasConflict, readFlag(&v.Conflict, value)
		}
		if v.Has |= part; want != "" {
			return v, fmt.Errorf("its %s must be %s", key.Str, want)
		}
	}
	switch {
	case v.Has&model.HasStatus == 0:
		return v, errors.New("it has no status")
	case v.Has&model.HasCursor == 0:
		return v, errors.New("it has no cursor, which the client resumes from")
	}
	return v, nil
}

// Each of these readers returns what the value should have been, or "".

func (v *view) readStatus(value gjson.Result, contract *model.Contract) string {
	switch value.Type {
	case gjson.Null:
	case gjson.String:
		if v.Status = contract.Status(value.Str); contract.Name(v.Status) != value.Str {
			v.invented = value.Raw
		}
	default:
		return "a string, such as " + contract.Name(model.Initial)
	}
	return ""
}

func (v *view) readItems(value gjson.Result) string {
	const want = "a list of strings"
	if !value.IsArray() && value.Type != gjson.Null {
		return want
	}
	for _, item := range value.Array() {
		if item.Type != gjson.String {
			return want
		}
		v.items = append(v.items, model.NewText(item.Str))
	}
	return ""
}

func readFlag(flag *bool, value gjson.Result) string {
	if *flag = value.Type == gjson.True; !value.IsBool() && value.Type != gjson.Null {
		return "true or false"
	}
	return ""
}

func (v *view) equal(other *view) bool {
	return v.View == other.View && v.invented == other.invented && slices.Equal(v.items, other.items)
}

// in is the view with its items in a world's lists.
func (v *view) in(lists *model.Lists) model.View {
	shown := v.View
	for i, text := range v.items {
		shown.Items = lists.Add(shown.Items, model.Seq(i+1), text)
	}
	return shown
}
