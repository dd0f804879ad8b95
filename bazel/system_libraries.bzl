"""A repository of the system's libraries, found by pkg-config, and its code generators."""

_CURE = "Run `./dev build`, which installs the Debian packages that pqbatch needs."

def _pkg_config(ctx, flag, modules):
    result = ctx.execute(["pkg-config", flag] + modules)
    if result.return_code:
        fail("pkg-config cannot find %s: %s\n%s" % (modules, result.stderr, _CURE))
    return [word for word in result.stdout.strip().split(" ") if word]

def _system_libraries(ctx):
    lines = ['package(default_visibility = ["//visibility:public"])']
    for name, modules in ctx.attr.libraries.items():
        defines = [f[2:] for f in _pkg_config(ctx, "--cflags", modules) if f.startswith("-D")]
        linkopts = _pkg_config(ctx, "--libs", modules)
        lines.append("cc_library(name = %r, defines = %r, linkopts = %r)" % (name, defines, linkopts))
    for tool in ctx.attr.tools:
        ctx.symlink(ctx.which(tool) or fail("%s is not on the PATH. %s" % (tool, _CURE)), tool)
    lines.append("exports_files(%r)" % ctx.attr.tools)
    ctx.file("BUILD", "\n".join(lines) + "\n")

system_libraries = repository_rule(
    implementation = _system_libraries,
    attrs = {
        "libraries": attr.string_list_dict(doc = "Target name to pkg-config modules."),
        "tools": attr.string_list(doc = "Programs to take from the PATH."),
    },
    environ = ["PATH", "PKG_CONFIG_LIBDIR", "PKG_CONFIG_PATH"],
    local = True,
)
