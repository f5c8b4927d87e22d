package history

import "os"

// claim has nothing to do, as Windows deletes no file that is open.
func claim(*os.File) bool { return true }
