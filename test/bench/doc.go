// Package bench compares the servers with their peers; `make bench` runs it.
//
// Each Benchmark function starts both sides, has them do the same work in
// turns, checks their answers, and prints medians with the ratio to its target.
// A missed target is printed, and fails nothing. Start at compare_test.go.
package bench
