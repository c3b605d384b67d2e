#define _GNU_SOURCE

#include "faults/volume.h"

#include "support/checks.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/loop.h>
#include <sched.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* ext4 and XFS share this request, and the flag that leaves the journal unflushed. */
#define SHUT_DOWN _IOR('X', 125, uint32_t)
#define NO_LOG_FLUSH 2

/* The least that XFS accepts. The file is sparse. */
#define IMAGE_BYTES (320 << 20)

static void skip_for_want_of(const char *what) {
    print_message("skipped: this needs %s (%s)\n", what, strerror(errno));
    skip();
}

void private_mounts_or_skip(void) {
    if (unshare(CLONE_NEWNS) != 0 || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0) {
        skip_for_want_of("root, to mount a file system");
    }
}

static void format_image(const char *image, const char *type) {
    char *program = must_format("mkfs.%s", type);
    char *arguments[] = {program, "-q", (char *)image, NULL};
    pid_t child = 0;
    int status = -1;
    assert_int_equal(posix_spawnp(&child, program, NULL, NULL, arguments, environ), 0);
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    free(program);
}

/* The device is freed when this process lets go of it. */
static void attach_image(volume *v, int image) {
    int control = open("/dev/loop-control", O_RDWR | O_CLOEXEC);
    struct loop_config config = {.fd = (uint32_t)image, .info.lo_flags = LO_FLAGS_AUTOCLEAR};
    for (;;) {
        int number = ioctl(control, LOOP_CTL_GET_FREE);
        v->device_path = must_format("/dev/loop%d", number);
        v->device = open(v->device_path, O_RDWR | O_CLOEXEC);
        if (v->device < 0) {
            skip_for_want_of("a loop device");
        }
        if (ioctl(v->device, LOOP_CONFIGURE, &config) == 0) {
            break;
        }
        /* Another program took it first. */
        assert_int_equal(errno, EBUSY);
        (void)close(v->device);
        free(v->device_path);
    }
    (void)close(control);
}

volume volume_make(const char *folder, const char *type) {
    private_mounts_or_skip();
    volume v = {type, must_format("%s/root", folder)};
    char *path = must_format("%s/image", folder);
    int image = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    assert_int_equal(ftruncate(image, IMAGE_BYTES), 0);
    format_image(path, type);
    attach_image(&v, image);
    (void)close(image);
    free(path);
    assert_int_equal(mkdir(v.root, 0700), 0);
    if (mount(v.device_path, v.root, type, 0, NULL) != 0) {
        assert_int_equal(errno, ENODEV);
        skip_for_want_of("a kernel with that file system");
    }
    return v;
}

void volume_remove(volume *v) {
    assert_int_equal(umount(v->root), 0);
    (void)close(v->device);
    free(v->device_path);
    free(v->root);
}

void volume_cut_power(const volume *v) {
    int root = open(v->root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct stat mounted;
    struct stat device;
    /* The request stops whichever file system holds the descriptor, so it must be this one. */
    if (fstat(root, &mounted) != 0 || fstat(v->device, &device) != 0 || !S_ISBLK(device.st_mode) ||
        mounted.st_dev != device.st_rdev) {
        fail_msg("%s is not on %s", v->root, v->device_path);
        return;
    }
    uint32_t flags = NO_LOG_FLUSH;
    assert_int_equal(ioctl(root, SHUT_DOWN, &flags), 0);
    (void)close(root);
}

void volume_restart(const volume *v) {
    assert_int_equal(umount(v->root), 0);
    assert_int_equal(mount(v->device_path, v->root, v->type, 0, NULL), 0);
}
