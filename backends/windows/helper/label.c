#include "backends/windows/helper/label.h"

#include <aclapi.h>
#include <sddl.h>

bool label_is_possible(const wchar_t *path)
{
    const DWORD room = (DWORD)wcslen(path) + MAX_PATH;
    wchar_t *volume = allocate(room * sizeof *volume);
    DWORD features = 0;
    if (!GetVolumePathNameW(path, volume, room) ||
        !GetVolumeInformationW(volume, NULL, 0, NULL, NULL, &features, NULL, 0)) {
        return complain_of_last_error(L"cannot examine the drive of", path);
    }
    return (GetDriveTypeW(volume) != DRIVE_REMOTE && (features & FILE_PERSISTENT_ACLS)) ||
           complain(L"only a local NTFS or ReFS drive keeps integrity labels, so move", path);
}

/* A command can swap a path for a link, which must not lead a label elsewhere. */
static HANDLE open_unless_link(const wchar_t *path, DWORD access)
{
    HANDLE file =
        CreateFileW(concatenate(L"\\\\?\\", path, L""), access | FILE_READ_ATTRIBUTES,
                    FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL, OPEN_EXISTING,
                    FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT, NULL);
    FILE_ATTRIBUTE_TAG_INFO kind;
    if (file == INVALID_HANDLE_VALUE) {
        return NULL;
    }
    if (!GetFileInformationByHandleEx(file, FileAttributeTagInfo, &kind, sizeof kind) ||
        ((kind.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) &&
         IsReparseTagNameSurrogate(kind.ReparseTag))) {
        (void)CloseHandle(file);
        SetLastError(ERROR_REPARSE_TAG_MISMATCH);
        return NULL;
    }
    return file;
}

static bool has_own_label(ACL *labels)
{
    void *first = NULL;
    return labels != NULL && labels->AceCount > 0 && GetAce(labels, 0, &first) &&
           !(((const ACE_HEADER *)first)->AceFlags & INHERITED_ACE);
}

const wchar_t *label_read(const wchar_t *path)
{
    HANDLE file = open_unless_link(path, READ_CONTROL);
    if (file == NULL) {
        complain_of_last_error(L"cannot read the label of", path);
        return NULL;
    }
    ACL *labels = NULL;
    PSECURITY_DESCRIPTOR descriptor = NULL;
    const DWORD code = GetSecurityInfo(file, SE_FILE_OBJECT, LABEL_SECURITY_INFORMATION, NULL, NULL,
                                       NULL, &labels, &descriptor);
    (void)CloseHandle(file);
    if (code != ERROR_SUCCESS) {
        complain_of_code(L"cannot read the label of", path, code);
        return NULL;
    }
    if (!has_own_label(labels)) {
        return LABEL_NONE;
    }
    wchar_t *label = NULL;
    if (!ConvertSecurityDescriptorToStringSecurityDescriptorW(
            descriptor, SDDL_REVISION_1, LABEL_SECURITY_INFORMATION, &label, NULL)) {
        complain_of_last_error(L"cannot read the label of", path);
        return NULL;
    }
    return label;
}

bool label_write(const wchar_t *path, const wchar_t *label, bool must_exist)
{
    PSECURITY_DESCRIPTOR descriptor = NULL;
    ACL *labels = NULL;
    BOOL present = FALSE;
    BOOL defaulted = FALSE;
    if (!ConvertStringSecurityDescriptorToSecurityDescriptorW(label, SDDL_REVISION_1, &descriptor,
                                                              NULL) ||
        !GetSecurityDescriptorSacl(descriptor, &present, &labels, &defaulted)) {
        return complain_of_last_error(L"cannot understand the label", label);
    }
    HANDLE file = open_unless_link(path, READ_CONTROL | WRITE_OWNER);
    if (file == NULL) {
        const DWORD code = GetLastError();
        const bool gone = code == ERROR_FILE_NOT_FOUND || code == ERROR_PATH_NOT_FOUND ||
                          code == ERROR_REPARSE_TAG_MISMATCH;
        return (gone && !must_exist) ||
               complain_of_code(L"labelling takes full control; cannot label", path, code);
    }
    const DWORD code =
        SetSecurityInfo(file, SE_FILE_OBJECT, LABEL_SECURITY_INFORMATION, NULL, NULL, NULL, labels);
    (void)CloseHandle(file);
    return code == ERROR_SUCCESS || complain_of_code(L"cannot label", path, code);
}
