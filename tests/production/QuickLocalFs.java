import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.DelegateToFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * The node managers' local disk in trial_yarn.py. Hadoop's native library is not in its jars, and
 * without it a node manager starts one chmod process for each file of an archive.
 */
public class QuickLocalFs extends DelegateToFileSystem {
    public QuickLocalFs(URI uri, Configuration conf) throws IOException, URISyntaxException {
        super(uri, new Disk(), conf, "file", false);
    }

    static class Disk extends RawLocalFileSystem {
        @Override
        public void setPermission(Path path, FsPermission permission) throws IOException {
            var bits = PosixFilePermissions.fromString(permission.toString());
            Files.setPosixFilePermissions(pathToFile(path).toPath(), bits);
        }
    }
}
