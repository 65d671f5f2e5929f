package main

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/sseprove/sseprove/sim/explore"
)

// parsed is a flag whose zero value stands for the default, and cannot be typed.
type parsed[T comparable] struct {
	value *T
	parse func(string) (T, error)
}

func (p parsed[T]) Set(text string) (err error) {
	*p.value, err = p.parse(text)
	return err
}

func (p parsed[T]) String() string {
	if *p.value == *new(T) {
		return ""
	}
	return fmt.Sprint(*p.value)
}

func (parsed[T]) Type() string { return "value" }

func positive[T int | uint64](value *T) parsed[T] {
	return parsed[T]{value, func(text string) (T, error) {
		n, err := strconv.ParseUint(text, 10, 48)
		if err != nil || n < 1 {
			return 0, errors.New("it must be a whole number, 1 or more")
		}
		return T(n), nil
	}}
}

func duration(value *time.Duration) parsed[time.Duration] {
	return parsed[time.Duration]{value, func(text string) (time.Duration, error) {
		d, err := time.ParseDuration(text)
		if err != nil || d <= 0 {
			return 0, errors.New("it must be a time with its unit, such as 30s or 5m")
		}
		return d, nil
	}}
}

func shard(value *explore.Shard) parsed[explore.Shard] {
	return parsed[explore.Shard]{value, explore.ParseShard}
}
