// Package view reads what a user's reducer or page shows.
package view

import (
	"fmt"
	"math"

	"github.com/tidwall/gjson"

	"github.com/sseprove/sseprove/model"
)

// Decode reads a view from JSON. One without a status shows nothing.
func Decode(env *model.Env, object gjson.Result) (model.View, error) {
	view, err := Parts(env, object)
	if view.Has&model.HasStatus == 0 {
		view = model.View{Snapshot: model.Snapshot{Ticket: view.Ticket}}
	}
	return view, err
}

// Parts reads the parts that a view has. A null part is a missing one.
// An error says what is wrong with it, such as `its cursor is "3", not a whole number`.
func Parts(env *model.Env, object gjson.Result) (view model.View, err error) {
	if object.Type != gjson.Null && !object.IsObject() {
		return view, fmt.Errorf("it is %.80s, not an object", object.Raw)
	}
	for key, value := range object.ForEach {
		if value.Type == gjson.Null {
			continue
		}
		if want := decodePart(env, &view, key.Str, value); want != "" {
			return model.View{}, fmt.Errorf("its %s is %.80s, not %s", key.Str, value.Raw, want)
		}
	}
	return view, nil
}

// decodePart returns what the value should have been, if it is not.
func decodePart(env *model.Env, view *model.View, key string, value gjson.Result) (want string) {
	check := func(part model.Fields, ok bool, shape string) {
		if view.Has |= part; !ok {
			want = shape
		}
	}
	switch key {
	case "ticket":
		view.Ticket = model.ParseTicket(value.Str)
	case "status":
		check(model.HasStatus, value.Type == gjson.String, "a string")
		view.Status = env.Status(value.Str)
	case "cursor":
		check(model.HasCursor, value.Type == gjson.Number && value.Num == math.Trunc(value.Num) && math.Abs(value.Num) < math.MaxInt32, "a whole number")
		view.Seq = model.Seq(value.Num)
	case "syncing":
		check(model.HasSyncing, value.IsBool(), "true or false")
		view.Syncing = value.Bool()
	case "conflict":
		check(model.HasConflict, value.IsBool(), "true or false")
		view.Conflict = value.Bool()
	case "items":
		strings := value.IsArray()
		for index, item := range value.ForEach {
			strings = strings && item.Type == gjson.String
			view.Items = env.Lists.Add(view.Items, model.Seq(index.Num)+1, model.NewText(item.Str))
		}
		check(model.HasItems, strings, "a list of strings")
	}
	return want
}
