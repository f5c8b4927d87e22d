package parent

import "os"

// waitFor reports false when the parent cannot be opened for waiting.
func waitFor(pid int) bool {
	process, err := os.FindProcess(pid)
	if err != nil {
		return false
	}
	_, err = process.Wait()
	return err == nil
}
