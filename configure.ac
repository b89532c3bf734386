AC_PREREQ([2.69])
AC_INIT([pinwheel], [2.0.0])
AC_CONFIG_SRCDIR([src/base/error.h])
AC_CONFIG_AUX_DIR([.build-aux])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
dnl One file is C++, for the TOML parser. It is built like the rest, sanitizers included.
: ${CXXFLAGS=$CFLAGS}
AC_PROG_CXX
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AM_PROG_AR
AC_PROG_RANLIB
m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([pkg-config is missing: install it, then run autoreconf again])])
PKG_PROG_PKG_CONFIG

dnl PW_LIBRARY(MODULE, VERSION, DEBIAN-PACKAGE) notes a missing library, so that one run names all.
AC_DEFUN([PW_LIBRARY], [
    AC_MSG_CHECKING([for $1 >= $2])
    PKG_CHECK_EXISTS([$1 >= $2],
        [AC_MSG_RESULT([yes]); modules="$modules $1"],
        [AC_MSG_RESULT([no]); missing="$missing
  $1 $2 or later (Debian: $3)"])
])
modules= missing=
PW_LIBRARY([glib-2.0], [2.72], [libglib2.0-dev])
PW_LIBRARY([libcurl], [7.81], [libcurl4-openssl-dev])
PW_LIBRARY([libxml-2.0], [2.9], [libxml2-dev])
PW_LIBRARY([jansson], [2.13], [libjansson-dev])
PW_LIBRARY([yajl], [2.1], [libyajl-dev])
PW_LIBRARY([libcrypto], [3.0], [libssl-dev])
PW_LIBRARY([libzip], [1.7], [libzip-dev])
PW_LIBRARY([libarchive], [3.4], [libarchive-dev])
PW_LIBRARY([zlib], [1.2], [zlib1g-dev])
PW_LIBRARY([libelf], [0.186], [libelf-dev])
PW_LIBRARY([libisal], [2.30], [libisal-dev])
PW_LIBRARY([sqlite3], [3.37], [libsqlite3-dev])
PW_LIBRARY([tomlplusplus], [3.3], [libtomlplusplus-dev])
AS_IF([test "$GXX" != yes], [missing="$missing
  a C++17 compiler (Debian: g++)"])
AC_CHECK_PROG([SCDOC], [scdoc], [scdoc])
AS_IF([test -z "$SCDOC"], [missing="$missing
  scdoc, which makes the man pages (Debian: scdoc)"])
AS_IF([test -n "$missing"], [AC_MSG_ERROR([install these, or run ./bootstrap:$missing])])
PKG_CHECK_MODULES([DEPS], [$modules])
dnl Warnings are for our code, not for the libraries' headers.
DEPS_CFLAGS=`echo " $DEPS_CFLAGS" | sed 's/ -I/ -isystem /g'`

dnl A sync of many projects spends a fifth of its time in glibc's malloc. A sanitizer brings its own.
AC_ARG_WITH([jemalloc],
    [AS_HELP_STRING([--with-jemalloc], [use the faster allocator @<:@if it is installed@:>@])], [],
    [AS_CASE([$CFLAGS], [*-fsanitize*], [with_jemalloc=no])])
AS_IF([test "$with_jemalloc" != no], [PKG_CHECK_MODULES([JEMALLOC], [jemalloc],
    dnl Only our libraries call it, so a linker would think it unneeded.
    [JEMALLOC_LIBS="-Wl,--push-state,--no-as-needed $JEMALLOC_LIBS -Wl,--pop-state"],
    [AS_IF([test "$with_jemalloc" = yes], [AC_MSG_ERROR([install jemalloc (Debian: libjemalloc-dev)])])])])

AC_ARG_WITH([upstream],
    [AS_HELP_STRING([--with-upstream=URL], [the default upstream @<:@pip's built-in index@:>@])])
AC_MSG_CHECKING([for the default upstream])
AS_CASE([$with_upstream],
    [no], [with_upstream=],
    [""|yes], [with_upstream=`python3 -c 'from pip._internal.models.index import PyPI; print(PyPI.simple_url)' 2>&AS_MESSAGE_LOG_FD` ||
        AC_MSG_ERROR([cannot ask pip for its index: install pip (Debian: python3-pip), or give --with-upstream=URL or --without-upstream])])
AC_MSG_RESULT([${with_upstream:-none}])
AC_DEFINE_UNQUOTED([DEFAULT_UPSTREAM], ["$with_upstream"], [The upstream of a config that names none.])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
WARN_CFLAGS="-Wall -Wextra -Wshadow -Wformat=2 -Wno-format-nonliteral -Wvla"
AS_IF([test "$enable_werror" = yes], [WARN_CFLAGS="$WARN_CFLAGS -Werror"])
AC_SUBST([WARN_CFLAGS])

AC_CONFIG_HEADERS([config.h])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
