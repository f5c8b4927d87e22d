//go:build !darwin

package hosts

func quarantined(string) bool { return false }
