module github.com/sseprove/sseprove

go 1.26.0

require golang.org/x/text v0.44.0
