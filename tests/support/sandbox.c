#include "tests/support/sandbox.h"

#include "common/memory.h"
#include "tests/support/files.h"
#include "tests/support/test.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <limits.h>
#include <net/if.h>
#include <sched.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <unistd.h>

static bool write_setting(const char *path, char *text)
{
    int file = open(path, O_WRONLY | O_CLOEXEC);
    bool written = file >= 0 && write(file, text, strlen(text)) > 0;

    close(file);
    free(text);
    return written;
}

static bool make_namespaces(void)
{
    uid_t user = geteuid();
    gid_t group = getegid();

    return unshare(CLONE_NEWUSER | CLONE_NEWNET | CLONE_NEWNS) == 0 &&
           write_setting("/proc/self/setgroups", memory_string("deny")) &&
           write_setting("/proc/self/uid_map", memory_format("0 %u 1", user)) &&
           write_setting("/proc/self/gid_map", memory_format("0 %u 1", group)) &&
           mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0;
}

/* The loopback device answers for the whole network of each address that it has. */
static void set_up_loopback(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = inet_addr(SANDBOX_OWN_ADDRESS)};
    struct ifreq alias = {.ifr_name = "lo:1"};
    int control = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);

    memcpy(&alias.ifr_addr, &address, sizeof address);
    assert_int_equal(ioctl(control, SIOCSIFFLAGS, &(struct ifreq){.ifr_name = "lo", .ifr_flags = IFF_UP}), 0);
    assert_int_equal(ioctl(control, SIOCSIFADDR, &alias), 0);
    close(control);
}

static void cover_file(void **scratch, const char *path, const char *text)
{
    const char *copy = scratch_path(scratch, "%s", strrchr(path, '/') + 1);

    file_write_text(copy, text);
    if (file_exists(path))
        assert_int_equal(mount(copy, path, NULL, MS_BIND, NULL), 0);
}

/* No lookup may leave through one of the machine's daemons. */
static void set_up_names(void **scratch)
{
    static const char CACHE_DAEMON[] = "/var/run/nscd";

    cover_file(scratch, "/etc/resolv.conf", "nameserver " SANDBOX_STRANGER "\n");
    cover_file(scratch, "/etc/nsswitch.conf", "passwd: files\nhosts: files dns\n");
    if (file_exists(CACHE_DAEMON))
        sandbox_mount_disk(CACHE_DAEMON, "4k");
}

void sandbox_enter(void **scratch)
{
    static bool was_tried, is_inside;

    if (!was_tried) {
        was_tried = true;
        if (make_namespaces()) {
            set_up_loopback();
            set_up_names(scratch);
            is_inside = true;
        }
    }
    if (!is_inside)
        skip();
}

long sandbox_packets(void)
{
    FILE *devices = fopen("/proc/self/net/dev", "re");
    char line[LINE_MAX];
    long packets = -1;

    assert_non_null(devices);
    while (fgets(line, sizeof line, devices)) {
        char *counts = strstr(line, "lo:");

        /* The bytes come first. */
        if (counts && strtol(counts + strlen("lo:"), &counts, 10) >= 0)
            packets = strtol(counts, NULL, 10);
    }
    fclose(devices);
    assert_true(packets >= 0);
    return packets;
}

void sandbox_mount_disk(const char *folder, const char *size)
{
    char *options = memory_format("size=%s", size);

    assert_int_equal(mount("tmpfs", folder, "tmpfs", 0, options), 0);
    free(options);
}
