pinwheel.conf(5)

# NAME

pinwheel.conf - the settings of a pinwheel mirror

# DESCRIPTION

*pinwheel*(1) takes the first config that it finds: the file named by *-c*, the
one in *$PINWHEEL_CONFIG*, _./pinwheel.conf_, and last _pinwheel/pinwheel.conf_
in the system's configuration folder.

The file is UTF-8, and holds sections of _key_ = _value_ lines. Keys may be in any
letter case. A section may appear only once, and a key only once in its section.
A comment starts with # or ; at the start of a line or after a space. Commas or
spaces separate the items of a list, and indented lines continue it. Put a path
in quotes if it has spaces, commas or comment signs. A relative path starts at
the file's folder, and ~/ at your home.

Defaults are in parentheses below.

# [mirror]

*root* (public)
	The folder that the web server serves.

*state* (state)
	The folder for the database, the lock and partial downloads. It may not be
	inside *root*.

*upstream* (set when pinwheel was built)
	Where to download from: an https, http or file index, one page of links, or a
	folder of wheels. A URL may hold percent-encoded credentials. It may have a
	query only if it names an _.html_ page.

*cooldown* (none)
	How old an upload must be before it is chosen, such as 7d. A younger one is
	taken only if no older one would do. An index may set its own cooldown.

*platforms* (linux_x86_64, linux_aarch64)
	See *TARGETS*.

*pythons* (3.10, 3.11, 3.12, 3.13, 3.14)
	See *TARGETS*.

*jobs* (8)
	The most connections that are open at once, from 1 to 256.

*retries* (5)
	How often a request that fails is tried again, from 0 to 100.

*timeout* (30)
	The seconds without a byte after which a try counts as stalled, from 1 to
	86400. It does not limit the total time of a download.

*wait* (0)
	Seconds to wait for the lock when another run holds it.

*rate_limit* (none)
	Bytes a second over all connections: 20M, 2.5 MB/s, 25MiB. k, M and G are
	powers of 1000; Ki, Mi and Gi are powers of 1024.

*proxy*
	_host_:_port_, or an http, https, socks4, socks4a, socks5 or socks5h URL.

*ca_bundle*
	A PEM file, or a hashed folder, of the certificate authorities to trust in
	place of the system's.

*client_cert*, *client_key*
	A PEM client certificate, and its unencrypted key if that is in another file.

*url_hosts*
	The hosts, besides those of the upstreams, to which a URL in a pin or a lock
	may point, as HOST or HOST:PORT.

*own*
	Your own projects, for which no upstream is ever asked. The names may have the
	wildcards \* and ?. A pin of such a project means the wheels that were added.

*netrc*
	A netrc file with the upstreams' credentials.

*block*
	A file, written like a pin list, of the releases that no index may publish.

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

NAME is the index's path below *root*. It may not start with the folder
_packages_ or _browse_, and may not contain @, \*, a backslash or a control
character. No part of the path may be empty, start with a dot, or have the name
of a page, such as _index.html_.

*pins*
	The files to mirror: pip requirements files, which may have | between
	requirements; _pyproject.toml_; or the locks _uv.lock_, _pylock.toml_,
	_poetry.lock_, _pdm.lock_ and _Pipfile.lock_.

*upstream* (that of [mirror])
	This index's own upstream. [upstream] sections still apply.

*accelerator* (from the end of NAME)
	cu130, rocm6.4, xpu, cpu or none. It decides between builds of one version.

*cuda* (13.0 for a NAME that ends in cu130)
	The index's CUDA version, or none.

*dependencies* (yes)
	Also mirror the dependencies of the pins.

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
	As in [mirror]. Where the two disagree, the index wins.

*frozen* (no)
	Once the index is filled, sync leaves it alone, except to take out blocked
	releases and malware.

*platforms*, *pythons* (those of [mirror])
	This index's targets.

# [defaults PATTERN]

This section gives keys of [index] to every index whose name matches the
pattern. A key in the index's own section wins. Otherwise its value comes from
the first such section that matches and has the key.

# [upstream NAME]

This section sends some projects to another upstream than the usual one. A
project comes from the first section without *merge* that matches both the
project and the index. *url* and *projects* are required.

*url*
	As *upstream* above.

*projects*
	The projects that come from it: names, with the wildcards \* and ?.

*indexes* (all)
	The indexes that it serves, with the same wildcards.

*merge* (no)
	Offer its files in addition to those of the upstream that would otherwise be
	asked.

# [renames]

Each line is _old-name_ = _new-name_. It declares a rename, and overrides any
that pinwheel would work out from the upstream. Renames may form a chain, but no cycle.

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

The file may be at most 1 MiB. An index may have at most 4096 targets, and a
name of at most 200 bytes.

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
