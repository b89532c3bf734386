pinwheel.conf(5)

# NAME

pinwheel.conf - the settings of a pinwheel mirror

# DESCRIPTION

*pinwheel*(1) reads the file named by *-c*, else *$PINWHEEL_CONFIG*, else
_./pinwheel.conf_, else _pinwheel/pinwheel.conf_ in the system's configuration
folder.

The file is UTF-8, and holds sections of _key_ = _value_ lines. Keys take any
letter case. A key or section comes once. A comment starts with # or ; at the
start of a line or after a space. Commas or spaces separate the items of a
list, and indented lines continue it. Quotes protect spaces, commas and comment
signs. A relative path starts at the file's folder, and ~/ at your home.

Defaults are in parentheses below.

# [mirror]

*root* (public)
	The folder that the web server serves.

*state* (state)
	The database, the lock and partial downloads. Not inside *root*.

*upstream* (set when pinwheel was built)
	An https, http or file index, or a folder of wheels. A URL may hold
	percent-encoded credentials, but no query.

*cooldown* (none)
	How old an upload must be before it is chosen where an older one would do,
	such as 7d. An index may set its own.

*platforms* (linux_x86_64, linux_aarch64)
	See *TARGETS*.

*pythons* (3.10, 3.11, 3.12, 3.13, 3.14)
	See *TARGETS*.

*jobs* (8)
	Connections, 1 to 256.

*retries* (5)
	Further tries after a failure, 0 to 100.

*timeout* (30)
	Seconds without progress, 1 to 86400. It is never a total.

*wait* (0)
	Seconds to wait for the lock when another run holds it.

*rate_limit* (none)
	Bytes a second over all connections: 20M, 2.5 MB/s, 25MiB. k, M and G are
	powers of 1000; Ki, Mi and Gi are powers of 1024.

*proxy*
	_host_:_port_, or an http, https, socks4, socks4a, socks5 or socks5h URL.

*ca_bundle*
	A PEM file of the certificate authorities to trust.

*client_cert*, *client_key*
	A PEM client certificate, and its unencrypted key if that is in another file.

*url_hosts*
	Where a URL in a pin or a lock may point, beside the upstreams' own hosts:
	HOST or HOST:PORT.

*own*
	Projects for which no upstream is ever asked: names, with the wildcards \*
	and ?. A pin of one means the wheels that were added.

*netrc*
	A netrc file with the upstreams' credentials.

*block*
	A list of requirements that no index may publish.

*advisories*
	OSV records: a zip, a folder of JSON files, or the URL of a zip.

*deny*, *allow*
	The problems that are errors, and those that are not reported, as CODE or
	CODE:PROJECT. The code ends the first line of each message.

*metrics*
	The Prometheus textfile to write.

*public_url*
	Where *root* is served, for the install commands on its pages.

*title*
	The name at the top of the pages for people.

*stylesheet*
	A CSS file that those pages load after their own.

# [index NAME]

NAME is the index's path below *root*, outside _packages_ and _browse_. No part
of it is empty, starts with a dot or has a page's name, such as _index.html_.
It has no @, \*, backslash or control character.

*pins*
	Pin lists, in pip's requirements format or with | between requirements.

*upstream* (that of [mirror])
	This index's own upstream. [upstream] sections still apply.

*accelerator* (from the end of NAME)
	cu130, rocm6.4, xpu, cpu or none. It decides between builds of one version.

*cuda* (13.0 for a NAME that ends in cu130)
	The index's CUDA version, or none.

*dependencies* (yes)
	Also mirror what the pins need.

*sdists* (no)
	Also mirror each release's sdist, and what its build requires.

*universal* (no)
	Also mirror what *uv lock* and *poetry lock* need for other platforms.

*incoming*
	A folder from which *sync* takes the wheels that CI drops there.

*keep* (all)
	How many of each project's newest versions stay, or for how long after their
	arrival, such as _60d_.

*max_age* (none)
	A duration, such as _2d_. The index is _stale_ if no file has arrived for
	that long.

*replace* (no)
	An added or promoted file may take the place of one with the same name.

*stage* (stable)
	A label: experimental, stable, legacy or deprecated.

*gpus*
	The GPUs that its pinned and added wheels must run on, such as A100, RTX
	4090 or sm_120.

*driver*
	The oldest NVIDIA driver among its machines, such as 535.

*inspect* (yes)
	Whether its wheels are read, to find libraries that do not load, files that
	collide, and the GPUs that they run on.

*deny*, *allow*
	As in [mirror], over which they win.

*frozen* (no)
	Once the index is filled, sync leaves it alone. *block* still applies.

*platforms*, *pythons* (those of [mirror])
	This index's targets.

# [defaults PATTERN]

Keys of [index], for every index whose name matches. For each key the index's
own section wins, and then the first match.

# [upstream NAME]

The first section without *merge* that matches a project and an index owns the
project there. *url* and *projects* are required.

*url*
	As *upstream* above.

*projects*
	Names, with the wildcards \* and ?.

*indexes* (all)
	The indexes that it serves, with the same wildcards.

*merge* (no)
	Its files join those of the project's owner, and do not replace them.

# [renames]

Each line is _old-name_ = _new-name_, and overrides what the upstream shows.
Renames may form a chain, but no cycle.

# [publish NAME]

*to*
	An *rclone*(1) destination such as s3:bucket/whl, or a folder. A folder may
	not lie inside *root*, or hold *root* or *state*.

# TARGETS

A target is one platform with one Python. Wheels and markers are judged for it,
never for the machine that runs pinwheel.

*linux_x86_64*, *linux_aarch64*, ...
	Wheels for any glibc, and plain linux wheels.

*manylinux_2_28_x86_64*, *manylinux2014_aarch64*, *musllinux_1_2_x86_64*, ...
	Wheels for that glibc or musl, or an older one.

*win_amd64*, *win_arm64*, *win32*
	Wheels with that tag.

*macosx_14_0_arm64*, *macosx_10_15_x86_64*, ...
	Wheels for that macOS or an older one, universal2 included.

A Python is a CPython from 3.6 on, and stands for all its patch releases. 3.13t
is the free-threaded build.

Markers see a platform_release of 6.8.0 on Linux, 10 on Windows, and Darwin's
version on macOS. platform_version is empty.

# LIMITS

The file may have 1 MiB. An index may have 4096 targets, and a name of 200 bytes.

# EXAMPLE

```
[mirror]
upstream = https://index.example/simple/

[index nightly/cu130]
pins = pins/cu130.txt
keep = 60
```

# SEE ALSO

*pinwheel*(1)
