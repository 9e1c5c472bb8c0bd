# frozen_string_literal: true

require "tmpdir"

require_relative "program"

module Factotum
  # Uploads the source as one archive, since Vagrant's own way takes a round trip for each file.
  class Upload < Vagrant.plugin("2", :provisioner)
    FOLDER = "/var/tmp/factotum-upload"
    SOURCE = %w[agent appliance images internal runtimes sandbox ui go.mod go.sum LICENSE].freeze

    def provision
      guest = @machine.communicate
      guest.execute("rm -rf #{FOLDER} && mkdir -m 755 #{FOLDER}")
      Dir.mktmpdir do |dir|
        Factotum.run("tar", "-cf", "#{dir}/source.tar", "-C", File.expand_path("../..", __dir__), *SOURCE)
        guest.upload("#{dir}/source.tar", "#{FOLDER}/source.tar")
      end
      guest.execute("cd #{FOLDER} && tar -xf source.tar --exclude '._*' && chmod -R a+rX .")
    end
  end

  # Makes Upload known as a provisioner.
  class Plugin < Vagrant.plugin("2")
    name "factotum"
    provisioner(:factotum_source) { Upload }
  end
end
