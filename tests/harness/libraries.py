"""Small shared libraries from the C compiler, with GPU code whose headers are real."""

import functools
import io
import re
import struct
import subprocess
import tempfile
import zipfile
from pathlib import Path

EM_X86_64, EM_AARCH64 = 62, 183
VARIANT_FLAGS = {"": 0, "a": 0x100000, "f": 0x200000}


def fatbin(architectures, payload=8, ptx=0):
    """One container, for text such as "sm_80 sm_90a compute_90". `ptx` is PTX's major version."""
    entries = b""
    for kind, number, variant in re.findall(r"(sm|compute)_(\d+)([af]?)", architectures):
        fields = (1 if kind == "compute" else 2, 64, payload, ptx, int(number))
        entries += struct.pack("<H2xIQ10xHI8xQ16x", *fields, VARIANT_FLAGS[variant])
        entries += bytes(payload)
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(entries)) + entries


def compile_library(folder, name, source, *flags):
    command = ["cc", "-shared", "-fPIC", "-nostdlib", "-fno-builtin", "-w", "-o", name]
    command += ["-xc", "-", "-xnone", "-Wl,--no-as-needed", *flags]
    subprocess.run(command, input=source, text=True, cwd=folder, check=True)
    return folder / name


@functools.cache
def stub(soname, version=None):
    """Something to link against. With `version`, it defines `versioned` under that tag."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "versions").write_text(f"{version or ''} {{ global: *; }};")
        source = "int versioned;" if version else ""
        flags = [f"-Wl,-soname,{soname}", "-Wl,--version-script=versions"]
        return compile_library(folder, "stub.so", source, *flags).read_bytes()


@functools.cache
def library(soname, defines="", uses="", needs="", *, weak="", glibc=None, gpu=b"", data=b"",
            relocatable=b"", flags=""):  # fmt: skip
    """Symbols and sonames are parted by spaces. `gpu` goes into .nv_fatbin, `data` into .rodata."""
    stubs = [stub(name) for name in needs.split()]
    lines = [f"void {name}(void) {{}}" for name in defines.split()]
    lines += [f"extern char {name};" for name in uses.split()]
    lines += [f"extern char {name} __attribute__((weak));" for name in weak.split()]
    used = [*uses.split(), *weak.split()]
    if glibc:
        stubs.append(stub("libc.so.6", f"GLIBC_{glibc}"))
        lines.append("extern char versioned;")
        used.append("versioned")
    lines += [f"__attribute__((used)) static void *use_{name} = &{name};" for name in used]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        sections = {".rodata": data, ".nv_fatbin": gpu, "__nv_relfatbin": relocatable}
        for section, content in sections.items():
            if content:
                (folder / section).write_bytes(content)
                text = f'.pushsection {section},"a"; .incbin "{section}"; .popsection'
                lines.append('asm("{}");'.format(text.replace('"', '\\"')))
        inputs = [f"{number}.so" for number in range(len(stubs))]
        for path, content in zip(inputs, stubs, strict=True):
            (folder / path).write_bytes(content)
        options = [f"-Wl,-soname,{soname}", *flags.split(), *inputs]
        return compile_library(folder, "out.so", "\n".join(lines), *options).read_bytes()


def for_aarch64(elf):
    """The tables of a library do not depend on its processor, so only the header changes."""
    return elf[:18] + struct.pack("<H", EM_AARCH64) + elf[20:]


def for_x86_64(elf):
    return elf[:18] + struct.pack("<H", EM_X86_64) + elf[20:]


def deflated(dist):
    """The same wheel, packed as real ones are."""
    packed = io.BytesIO()
    old = zipfile.ZipFile(io.BytesIO(dist.data))
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new:
        for name in old.namelist():
            new.writestr(name, old.read(name))
    dist.data = packed.getvalue()
    return dist
