module github.com/sseprove/sseprove

go 1.26
