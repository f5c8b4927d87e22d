package hosts

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// approvedFlag is set in the attribute's first field once the user has allowed the file.
const approvedFlag = 0x40

func quarantined(path string) bool {
	value := make([]byte, 1024)
	size, err := unix.Getxattr(path, "com.apple.quarantine", value)
	if err != nil {
		return false
	}
	var flags int
	_, _ = fmt.Sscanf(string(value[:size]), "%x;", &flags) // unreadable flags approve nothing
	return flags&approvedFlag == 0
}
