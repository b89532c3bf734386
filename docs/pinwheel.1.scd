pinwheel(1)

# NAME

pinwheel - mirror pinned wheels and their dependencies into static package indexes

# SYNOPSIS

*pinwheel* [*-c* _FILE_] _COMMAND_ [_OPTION_...] [_ARGUMENT_...]

# DESCRIPTION

pinwheel reads lists of pins, fetches those wheels and their dependencies for
each configured platform and Python, records them in SQLite, and writes PEP 503
indexes that any web server can serve. It follows NVIDIA's renames, so that old
and new names both install.

It downloads from an _upstream_, stores each file once in the _pool_, and can
copy the whole tree to _destinations_. A _target_ is one platform with one
Python.

Each change of an index makes a numbered _SNAPSHOT_. A _REQUIREMENT_ is a name
with an optional version; without a version it means every release in the index.
An _INDEX_ may be a quoted pattern such as 'nightly/\*'. *promote* and *diff*
take two patterns, and pair the indexes by what \* matched.

# COMMANDS

*init* [DIR]
	Write a commented config and a starter pin list.

*sync* [INDEX...]
	Mirror the pins and their dependencies, and take in the wheels from incoming
	folders. If a pin fails, its earlier files stay and the other pins go on.
	Takes *--dry-run*, *--deny*, *--strict*, *--unhold*, *--upstream* and *--offline*.

*status*
	Show each index with its CUDA, size, last success and open problems. Exit
	with 1 while an error stands. Takes *--deny*.

*list* INDEX[@SNAPSHOT]
	List the releases of an index. Takes *--format* and *--pins*.

*why* INDEX PROJECT
	Show the chains of dependencies that lead from the pins to a project.

*check* INDEX[@SNAPSHOT] [REQUIREMENT...]
	Say whether the index, or those requirements, load and run on a machine.
	Exit with 1 if not. Takes *--gpu*, *--driver* and *--glibc*.

*log* [INDEX]
	Show who changed what, and when. Takes *--limit* and *--since*.

*diff* INDEX[@SNAPSHOT] INDEX[@SNAPSHOT]
	Compare two indexes or snapshots.

*outdated* [INDEX...]
	Show the newer releases of each pin and each dependency, and the libraries
	that sibling indexes pin at different versions.
	Takes *--deny*, *--upstream* and *--offline*.

*bump* INDEX [REQUIREMENT...]
	Move exact pins, all or those named, to the newest releases that fit, in the
	files where they stand. A dry run prints a unified diff.
	Takes *--dry-run*, *--deny*, *--upstream* and *--offline*.

*port* INDEX CUDA
	Print the pin list of an index for another CUDA, such as 13.0. Exit with 1
	if a pin is missing there. Takes *--upstream* and *--offline*.

*add* INDEX WHEEL...
	Publish local wheels or sdists, after mirroring their dependencies.
	Takes *--dry-run*, *--deny*, *--strict*, *--allow-gaps*, *--upstream* and *--offline*.

*import* INDEX URL
	Take every file of an existing index, with its upload time and yank. If URL
	is the index's own folder under the root, replace its pages and keep its URLs.
	Takes *--dry-run*, *--deny*, *--strict*, *--upstream* and *--offline*.

*remove* INDEX REQUIREMENT...
	Unpublish releases or single files, unless a pin or a published wheel needs
	them. Takes *--dry-run*, *--deny* and *--dependents*.

*yank* INDEX REQUIREMENT...
	Hide releases or single files from installs that do not pin them exactly.
	The yank lasts through syncs. Takes *--dry-run*, *--deny*, *--reason*,
	*--undo* and *--dependents*.

*promote* SRC[@SNAPSHOT] DST [REQUIREMENT...]
	Add those releases of the index SRC and their dependencies, or all of SRC, to
	the index DST. It uses no network. Takes *--dry-run*, *--deny* and *--strict*.

*rollback* INDEX [SNAPSHOT]
	Return an index to a snapshot, by default the one before. The index is then
	held: sync leaves it alone until its pins change.
	Takes *--dry-run* and *--deny*.

*retire* INDEX
	Unpublish an index that has left the config. Takes *--dry-run*.

*audit* [INDEX...]
	Show the advisories that affect published releases. Exit with 1 if any does.
	Takes *--deny* and *--offline*.

*purge* REQUIREMENT
	Block releases for good, and delete their files from the pool and from every
	destination. Takes *--dry-run*, *--reason* and *--undo*.

*verify*
	Hash every published file, and check the pool, the pages, the database and
	the destinations against each other.
	Takes *--deny*, *--repair* and *--upstream*.

*gc*
	Delete files that no index has used for a while.
	Takes *--dry-run*, *--older-than* and *--unknown*.

*publish* [NAME...]
	Copy what changed to the [publish] destinations. Every command that changes
	the tree ends with this. Takes *--dry-run*.

# OPTIONS

Every command takes the first four.

*-c*, *--config* _FILE_
	The config; see *pinwheel.conf*(5).

*--json*
	Print one JSON document on stdout.

*-q*, *--quiet*
	Print only errors, and warnings that the last run did not give.

*-h*, *--help*
	Describe the command.

*--wait* _SECONDS_
	Wait that long for another run to release the lock. Every command that takes
	the lock has this option.

*--version*
	With no command, print the version.

*-n*, *--dry-run*
	Show what would change, and exit as the real run would.

*--deny* _CODE_
	Treat that problem as an error, which refuses the change that brings it.
	May be repeated.

*--strict*
	Deny *gap* and *wrong-accelerator*.

*--unhold*
	End the hold that a rollback put on the index.

*--allow-gaps*
	Publish a wheel even if its dependencies cannot be had on some of its targets.

*--upstream* _URL_
	Use this index or folder in place of the upstream in [mirror].

*--offline*
	Use only the pages, metadata and files that are here already.

*--pins* _FILE_
	List only what FILE installs, where FILE is one of the index's pin lists.

*--format* _FORMAT_
	*table*, *requirements* for pins with hashes, *pylock* for a PEP 751 lock, or
	*cyclonedx* for a bill of materials.

*--gpu* _GPU_
	A GPU to judge, such as H100 or sm_90. It may be repeated.

*--driver* _VERSION_
	The machine's NVIDIA driver, such as 535.

*--glibc* _VERSION_
	The machine's glibc, such as 2.28.

*--since* _DATE_
	Show the runs from a date on, such as 2026-01-31, or for an age such as 7d.
	The same forms can stand for a SNAPSHOT.

*--limit* _N_
	Show the last N runs: 20 by default, and 0 for all.

*--reason* _TEXT_
	The reason for a yank, which installers show, or for a purge.

*--dependents*
	Also yank or remove the wheels that cannot install without those releases.

*--undo*
	Take the yank back, or lift the block of a purge.

*--repair*
	Repair what is wrong, a lost or damaged database too.

*--older-than* _DAYS_
	How long a file must have been unused: 30 by default.

*--unknown*
	Also delete the files that the database does not know.

# EXIT STATUS

*0*
	Done, perhaps with warnings.

*1*
	Something failed; what could be done was done.

*2*
	Bad usage or config; nothing was touched.

*75*
	Another run holds the lock.

# ENVIRONMENT

*PINWHEEL_CONFIG*
	The config to use when there is no *-c*. If it is not set, pinwheel looks for
	_./pinwheel.conf_, and then for _pinwheel/pinwheel.conf_ in the system's
	configuration folder.

*NO_COLOR*
	If set, a terminal gets no colour.

*SUDO_USER*
	If set, the user that *log* shows for this run.

# EXAMPLES

Make a mirror, and install from it:

```
pinwheel init mirror && cd mirror
pinwheel sync
pip install --index-url "file://$PWD/public/nightly/cu130" nvidia-nvtx
```

See what the last syncs changed, and undo the latest change:

```
pinwheel log nightly/cu130
pinwheel rollback nightly/cu130
```

# SEE ALSO

*pinwheel.conf*(5), *rclone*(1)

The manual and its walkthroughs are in _share/doc/pinwheel_ under the prefix of
the installation.
