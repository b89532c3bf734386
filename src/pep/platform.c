#include "pep/platform.h"

#include "base/text.h"
#include "pep/scan.h"

#define LONGEST_TAG 63
/* A target names no kernel, so markers see one of the present day. */
#define LINUX_RELEASE "6.8.0"
#define WINDOWS_RELEASE "10"

typedef enum {
    LINUX,
    MANYLINUX,
    MUSLLINUX,
    MACOS,
    WINDOWS
} Family;

/* One platform tag, taken apart. The version is glibc's, musl's or macOS's. */
typedef struct {
    Family family;
    unsigned major, minor;
    const char *arch;
} Tag;

struct PwPlatform {
    char *text;
    Tag tag;
    const char *machine;
};

static const struct {
    const char *prefix;
    Family family;
    bool numbered;
    unsigned glibc_minor;
} prefixes[] = {
    {"manylinux_", MANYLINUX, true, 0},
    {"manylinux2014_", MANYLINUX, false, 17},
    {"manylinux2010_", MANYLINUX, false, 12},
    {"manylinux1_", MANYLINUX, false, 5},
    {"musllinux_", MUSLLINUX, true, 0},
    {"macosx_", MACOS, true, 0},
    {"linux_", LINUX, false, 0},
    {"win", WINDOWS, false, 0},
};

static const char *const linux_machines[] = {"x86_64", "aarch64", "i686",    "ppc64le",     "ppc64",
                                             "s390x",  "armv7l",  "riscv64", "loongarch64", NULL};

static const char *const examples[] = {
    "linux_x86_64",
    "linux_aarch64",
    "linux_ppc64le",
    "manylinux_2_28_x86_64",
    "manylinux_2_28_aarch64",
    "manylinux2014_x86_64",
    "musllinux_1_2_x86_64",
    "musllinux_1_2_aarch64",
    "win_amd64",
    "win_arm64",
    "win32",
    "macosx_14_0_arm64",
    "macosx_14_0_x86_64",
    NULL,
};

static bool split_tag(const char *text, Tag *tag)
{
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        if (!pw_scan_text(&text, prefixes[i].prefix))
            continue;
        *tag = (Tag){prefixes[i].family, 2, prefixes[i].glibc_minor, NULL};
        if (prefixes[i].numbered &&
            !(pw_scan_small_number(&text, &tag->major) && pw_scan_char(&text, '_') &&
              pw_scan_small_number(&text, &tag->minor) && pw_scan_char(&text, '_')))
            return false;
        tag->arch = text;
        return true;
    }
    return false;
}

/* pip knows no manylinux from before the first one for that processor. */
static bool is_known_glibc(const Tag *tag)
{
    bool x86 = g_str_equal(tag->arch, "x86_64") || g_str_equal(tag->arch, "i686");
    return tag->major == 2 && tag->minor >= (x86 ? 5 : 17);
}

static const char *windows_machine(const char *arch)
{
    if (g_str_equal(arch, "_amd64"))
        return "AMD64";
    if (g_str_equal(arch, "_arm64"))
        return "ARM64";
    return g_str_equal(arch, "32") ? "x86" : NULL;
}

/* What platform_machine says there; NULL if there is no such platform. */
static const char *machine_of(const Tag *tag)
{
    if (tag->family == WINDOWS)
        return windows_machine(tag->arch);
    if (tag->family == MACOS) {
        bool exists = (g_str_equal(tag->arch, "arm64") && tag->major >= 11) ||
                      (g_str_equal(tag->arch, "x86_64") && tag->major >= 10);
        return exists ? tag->arch : NULL;
    }
    if ((tag->family == MANYLINUX && !is_known_glibc(tag)) ||
        (tag->family == MUSLLINUX && tag->major != 1))
        return NULL;
    return g_strv_contains(linux_machines, tag->arch) ? tag->arch : NULL;
}

/* The example that is nearest once the processor has the name that its system uses. */
static const char *nearest_example(const char *text)
{
    g_autoptr(GString) corrected = g_string_new(text);
    if (strstr(text, "linux")) {
        g_string_replace(corrected, "amd64", "x86_64", 1);
        g_string_replace(corrected, "arm64", "aarch64", 1);
    } else if (g_str_has_prefix(text, "win")) {
        g_string_replace(corrected, "windows", "win", 1);
        g_string_replace(corrected, "x86_64", "amd64", 1);
    }
    return pw_text_nearest(corrected->str, examples);
}

PwPlatform *pw_platform_parse(const char *text, GError **error)
{
    g_autoptr(PwPlatform) platform = g_new0(PwPlatform, 1);
    platform->text = g_ascii_strdown(text, -1);
    if (split_tag(platform->text, &platform->tag))
        platform->machine = machine_of(&platform->tag);
    if (platform->machine)
        return g_steal_pointer(&platform);
    g_autofree char *excerpt = pw_scan_excerpt(text);
    pw_fail(error, PW_ERROR_INVALID,
            "unknown platform '%s'; the nearest is %s\n"
            "examples: linux_x86_64, manylinux_2_28_aarch64, musllinux_1_2_x86_64, win_amd64, "
            "macosx_14_0_arm64",
            excerpt, nearest_example(platform->text));
    return NULL;
}

void pw_platform_free(PwPlatform *platform)
{
    if (!platform)
        return;
    g_free(platform->text);
    g_free(platform);
}

const char *pw_platform_text(const PwPlatform *platform)
{
    return platform->text;
}

char *pw_platform_glibc(const PwPlatform *platform)
{
    const Tag *tag = &platform->tag;
    return tag->family == MANYLINUX ? g_strdup_printf("%u.%u", tag->major, tag->minor) : NULL;
}

static bool mac_takes(const Tag *target, const Tag *wheel)
{
    static const char *const intel[] = {"x86_64", "intel", "fat64", "fat3", "universal", NULL};
    /* From macOS 11 on, only the major number counts. */
    bool old_enough =
        wheel->major == 10
            ? wheel->minor >= 4 && wheel->minor <= (target->major == 10 ? target->minor : 16)
            : wheel->major > 10 && wheel->major <= target->major && wheel->minor == 0;
    if (!old_enough)
        return false;
    if (g_str_equal(wheel->arch, "universal2"))
        return true;
    if (g_str_equal(target->arch, "arm64"))
        return wheel->major > 10 && g_str_equal(wheel->arch, "arm64");
    return g_strv_contains(intel, wheel->arch);
}

static bool takes(const Tag *target, const Tag *wheel)
{
    if (target->family == MACOS)
        return wheel->family == MACOS && mac_takes(target, wheel);
    if (!g_str_equal(target->arch, wheel->arch) ||
        (wheel->family == MANYLINUX && !is_known_glibc(wheel)))
        return false;
    if (target->family == LINUX)
        return wheel->family == LINUX || wheel->family == MANYLINUX;
    return wheel->family == target->family && wheel->major == target->major &&
           wheel->minor <= target->minor;
}

bool pw_platform_takes(const PwPlatform *platform, const char *tag, size_t length)
{
    if (length > LONGEST_TAG)
        return false;
    char text[LONGEST_TAG + 1];
    memcpy(text, tag, length);
    text[length] = '\0';
    Tag wheel;
    return split_tag(text, &wheel) && takes(&platform->tag, &wheel);
}

unsigned pw_platform_tag_system(const char *tag, size_t length)
{
    g_autofree char *text = g_strndup(tag, length);
    Tag wheel;
    if (!split_tag(text, &wheel) || wheel.family == LINUX || wheel.family == WINDOWS)
        return 0;
    return wheel.major * 1000 + wheel.minor;
}

/* macOS 10.15 has Darwin 19, 11 has 20, and 26, which came after 15, has 25. */
static unsigned darwin_major(const Tag *tag)
{
    if (tag->major == 10)
        return tag->minor + 4;
    return tag->major < 26 ? tag->major + 9 : tag->major - 1;
}

PwEnvironment pw_platform_environment(const PwPlatform *platform, const PwPython *python,
                                      unsigned patch)
{
    PwEnvironment environment = {
        .implementation_name = "cpython",
        .os_name = "posix",
        .platform_machine = platform->machine,
        .platform_python_implementation = "CPython",
        .platform_system = "Linux",
        .platform_version = "",
        .sys_platform = "linux",
        .platform_release = LINUX_RELEASE,
    };
    char *release = environment.platform_release;
    if (platform->tag.family == WINDOWS) {
        environment.os_name = "nt";
        environment.platform_system = "Windows";
        environment.sys_platform = "win32";
        g_strlcpy(release, WINDOWS_RELEASE, sizeof environment.platform_release);
    } else if (platform->tag.family == MACOS) {
        environment.platform_system = "Darwin";
        environment.sys_platform = "darwin";
        g_snprintf(release, sizeof environment.platform_release, "%u.0.0",
                   darwin_major(&platform->tag));
    }
    g_snprintf(environment.python_version, sizeof environment.python_version, "%u.%u",
               python->major, python->minor);
    g_snprintf(environment.python_full_version, sizeof environment.python_full_version, "%u.%u.%u",
               python->major, python->minor, patch);
    return environment;
}
