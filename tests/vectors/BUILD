filegroup(
    name = "vectors",
    testonly = True,
    srcs = glob(["*"]),
    visibility = [
        "//study:__pkg__",
        "//tests/support:__pkg__",
    ],
)
