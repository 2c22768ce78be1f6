package git

import "context"

// Init makes dir a repository of its own, without commits, in which git lists the files that are there.
func Init(ctx context.Context, dir string) error {
	if _, err := (call{dir: dir}).run(ctx, "init", "--quiet", "--template="); err != nil {
		return err
	}
	_, err := call{dir: dir}.run(ctx, "add", "--intent-to-add", "--force", "--all")
	return err
}
